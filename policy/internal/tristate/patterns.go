package tristate

import (
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/stackgate/stackgate/internal/pieces"
)

const maxPatterns = 1000

// match looks for a regular expression in a string. It is not ok if the expression is not valid.
func (c *textCall) match(expression string, v Value) (found, known, ok bool) {
	if c.patterns[expression] == nil {
		p, err := pieces.Compile(expression)
		if err != nil {
			return false, false, false
		}
		if len(c.patterns) >= maxPatterns {
			clear(c.patterns)
		}
		c.patterns[expression] = p
	}
	t := c.text(v)
	if v.isKnown() || v.pieces != nil {
		found, known = c.patterns[expression].Match(t)
	}
	return found, known, !c.wrong
}

func (c *textCall) regexMatch() Value {
	if expression, ok := c.args[0].knownString(); ok {
		if found, known, ok := c.match(expression, c.args[1]); ok {
			return c.answer(found, known)
		}
	}
	return Value{}
}

// neverMatches reports whether a pattern is known, and is found in no filling of a string.
func (c *textCall) neverMatches(pattern, v Value) bool {
	expression, ok := pattern.knownString()
	if !ok {
		return false
	}
	found, known, ok := c.match(expression, v)
	return ok && known && !found
}

func (c *textCall) regexFind() Value {
	if _, ok := knownInt(c.args[2]); ok && c.neverMatches(c.args[0], c.args[1]) {
		return Known(ast.InternedEmptyArray)
	}
	return Value{}
}

func (c *textCall) regexReplace() Value {
	if c.args[2].kind() == stringKind && c.neverMatches(c.args[1], c.args[0]) {
		return c.args[0]
	}
	return Value{}
}

func (c *textCall) globMatch() Value {
	glob, ok := c.args[0].knownString()
	if !ok {
		return c.unknownGlob()
	}
	if !c.args[1].isKnown() {
		return Value{}
	}
	// OPA says whether the pattern and the separators are valid.
	if _, err := c.invoke(ast.GlobMatch, nil, []Value{c.args[0], c.args[1], Known(ast.InternedEmptyString)}); err != nil {
		return Value{}
	}
	separators := ""
	for e := range c.args[1].all {
		s, _ := e.value.knownString()
		separators += s
	}
	if separators == "" && c.args[1].kind() == arrayKind {
		separators = "."
	}
	if expression, ok := pieces.Glob(glob, []rune(separators)); ok {
		if found, known, ok := c.match(expression, c.args[2]); ok {
			return c.answer(found, known)
		}
	}
	return Value{}
}

// unknownGlob is for a pattern with holes, which matches nothing that begins otherwise.
func (c *textCall) unknownGlob() Value {
	start := pieces.Start(c.text(c.args[0]))
	if i := strings.IndexAny(start, `*?[]{}\`); i >= 0 {
		start = start[:i]
	}
	has, known := pieces.HasPrefix(c.text(c.args[2]), pieces.Known(start))
	return c.answer(false, known && !has)
}

// surelyNot tells that a string which matches a pattern is not valid.
func (c *textCall) surelyNot(pattern string) Value {
	if c.args[0].kind() != stringKind {
		return boolean(perhaps(c.why))
	}
	found, known, _ := c.match(pattern, c.args[0])
	return c.answer(false, known && found)
}

func (c *textCall) isJSON() Value {
	if c.args[0].document.defined() {
		return boolean(yes)
	}
	return c.surelyNot(`^[ \t\r\n]*[^ \t\r\n"{\[\dtfn-]`)
}

func (c *textCall) isCIDR() Value { return c.surelyNot(`[^\da-fA-F.:/]|^[^/]*$`) }

// unmarshal follows only a text that the engine knows to be JSON. In any other a hole may close a quote.
func (c *textCall) unmarshal() Value { return c.args[0].document }
