package tristate

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

// against returns the known texts of a string with holes, and the known string that it is tested against.
func (v Value) against(other Value) (texts []string, known string, ok bool) {
	if v.isKnown() || v.texts == nil || !other.isKnown() {
		return nil, "", false
	}
	text, ok := other.term.Value.(ast.String)
	return v.texts, string(text), ok
}

// mayBe is false if no filling of a string's holes gives the other.
func (v Value) mayBe(other Value) bool {
	texts, rest, ok := v.against(other)
	if !ok {
		return true
	}
	rest, ok = strings.CutPrefix(rest, texts[0])
	for i := 1; ok && i < len(texts)-1; i++ {
		_, rest, ok = strings.Cut(rest, texts[i])
	}
	return ok && strings.HasSuffix(rest, texts[len(texts)-1])
}

func startsWith(args []Value) Value { return affix(args, strings.HasPrefix, false) }
func endsWith(args []Value) Value   { return affix(args, strings.HasSuffix, true) }

func affix(args []Value, has func(text, affix string) bool, atEnd bool) Value {
	texts, wanted, ok := args[0].against(args[1])
	if !ok {
		return Value{}
	}
	text := texts[0]
	if atEnd {
		text = texts[len(texts)-1]
	}
	if !has(text, wanted) && has(wanted, text) {
		return boolean(perhaps(args[0].why))
	}
	return boolean(truth{possible: has(text, wanted)})
}

func contains(args []Value) Value {
	texts, wanted, _ := args[0].against(args[1])
	if slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, wanted) }) {
		return boolean(yes)
	}
	return Value{}
}
