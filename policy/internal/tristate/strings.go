package tristate

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/pieces"
)

type text = []result.Piece

// spaces is what trim_space takes off.
const spaces = "\t\n\v\f\r \u0085\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000"

// textBuiltins are like partialBuiltins, for strings with holes. They take a wholly unknown operand
// for a string: any other filling is an error of the policy, which blocks.
var textBuiltins = map[string]func(*textCall) Value{
	ast.StartsWith.Name:             searching(pieces.HasPrefix),
	ast.EndsWith.Name:               searching(pieces.HasSuffix),
	ast.Contains.Name:               searching(pieces.Contains),
	ast.AnyPrefixMatch.Name:         searchingAny(pieces.HasPrefix),
	ast.AnySuffixMatch.Name:         searchingAny(pieces.HasSuffix),
	ast.IndexOf.Name:                (*textCall).indexOf,
	ast.StringCount.Name:            (*textCall).occurrences,
	ast.Lower.Name:                  func(c *textCall) Value { return c.value(pieces.Lower(c.text(c.args[0]))) },
	ast.Upper.Name:                  func(c *textCall) Value { return c.value(pieces.Upper(c.text(c.args[0]))) },
	ast.TrimPrefix.Name:             editing(pieces.TrimPrefix),
	ast.TrimSuffix.Name:             editing(pieces.TrimSuffix),
	ast.TrimLeft.Name:               editing(pieces.TrimLeft),
	ast.TrimRight.Name:              editing(pieces.TrimRight),
	ast.Trim.Name:                   editing(trim),
	ast.TrimSpace.Name:              func(c *textCall) Value { return c.value(trim(c.text(c.args[0]), spaces)) },
	ast.Replace.Name:                (*textCall).replace,
	ast.Substring.Name:              (*textCall).substring,
	ast.Split.Name:                  (*textCall).split,
	ast.Concat.Name:                 (*textCall).concat,
	ast.Sprintf.Name:                (*textCall).sprintf,
	ast.InternalTemplateString.Name: (*textCall).template,
	ast.RegexMatch.Name:             (*textCall).regexMatch,
	ast.RegexMatchDeprecated.Name:   (*textCall).regexMatch,
	ast.RegexFind.Name:              (*textCall).regexFind,
	ast.RegexReplace.Name:           (*textCall).regexReplace,
	ast.GlobMatch.Name:              (*textCall).globMatch,
	ast.JSONIsValid.Name:            (*textCall).isJSON,
	ast.JSONUnmarshal.Name:          (*textCall).unmarshal,
	ast.NetCIDRIsValid.Name:         (*textCall).isCIDR,

	ast.RegexFindAllStringSubmatch.Name: (*textCall).regexFind,
}

// textCall is one call of such a built-in.
type textCall struct {
	*Evaluator
	args []Value
	why  *why
	// fixed is as in partial, for the texts that have been read so far.
	fixed bool
	// wrong is set by an operand that is no string, which leaves the call to the general rule.
	wrong bool
}

func (v Value) knownString() (string, bool) {
	if !v.isKnown() {
		return "", false
	}
	s, ok := v.term.Value.(ast.String)
	return string(s), ok
}

// text takes a value for a string.
func (v Value) text() text {
	if s, ok := v.knownString(); ok {
		return pieces.Known(s)
	}
	if v.isKnown() || v.pieces == nil {
		return pieces.Any()
	}
	return v.pieces
}

func (v Value) isFixed() bool { return v.isKnown() || v.fixed }

// against is text, for a comparison with the other value.
func (v Value) against(other Value) text {
	if v.isKnown() || other.isKnown() || v.fixed && other.fixed {
		return v.text()
	}
	return pieces.Unrelated(v.text())
}

func decided(answer, known bool, w *why) truth {
	if known {
		return truth{possible: answer}
	}
	return perhaps(w)
}

func equalText(a, b Value) truth {
	// Nothing is known of most unknown strings.
	if !a.isKnown() && a.pieces == nil || !b.isKnown() && b.pieces == nil {
		return perhaps(reasons(a, b))
	}
	if pieces.Apart(a.text(), b.text()) {
		return no
	}
	same, known := pieces.Equal(a.text(), b.against(a))
	return decided(same, known, reasons(a, b))
}

func lessText(a, b Value) truth {
	x, y := pieces.Start(a.text()), pieces.Start(b.text())
	n := min(len(x), len(y))
	return decided(x < y, x[:n] != y[:n], reasons(a, b))
}

// text reads an operand that has to be a string.
func (c *textCall) text(v Value) text {
	c.wrong = c.wrong || v.kind() != stringKind && v.kind() != anyKind
	if c.fixed = c.fixed && v.isFixed(); !v.isFixed() {
		return pieces.Unrelated(v.text())
	}
	return v.text()
}

func (c *textCall) value(t text) Value {
	if c.wrong {
		return Value{}
	}
	if s, whole := pieces.Whole(t); whole {
		return Known(ast.StringTerm(s))
	}
	v := unknown(stringKind, c.why)
	v.pieces, v.fixed = t, c.fixed
	return v
}

func (c *textCall) answer(answer, known bool) Value {
	if c.wrong {
		return Value{}
	}
	return boolean(decided(answer, known, c.why))
}

func searching(has func(text, text) (bool, bool)) func(*textCall) Value {
	return func(c *textCall) Value { return c.answer(has(c.text(c.args[0]), c.text(c.args[1]))) }
}

// searchingAny is for operands that are each a string, or an array or set of them.
func searchingAny(has func(text, text) (bool, bool)) func(*textCall) Value {
	return func(c *textCall) Value {
		type operand struct {
			text  text
			maybe *why
		}
		var lists [2][]operand
		for i, arg := range c.args {
			switch arg.kind() {
			case arrayKind, setKind:
				for e := range arg.all {
					lists[i] = append(lists[i], operand{c.text(e.value), e.maybe})
				}
			case stringKind:
				lists[i] = []operand{{text: c.text(arg)}}
			default:
				return Value{}
			}
		}
		t := no
		for _, whole := range lists[0] {
			for i := 0; i < len(lists[1]) && t != yes; i++ {
				found, known := has(whole.text, lists[1][i].text)
				t = t.or(decided(found, known, c.why).and(perhaps(join(whole.maybe, lists[1][i].maybe))))
			}
		}
		return c.answer(t.possible, t.maybe == nil)
	}
}

func editing(edit func(text, string) text) func(*textCall) Value {
	return func(c *textCall) Value {
		if s, ok := c.args[1].knownString(); ok {
			return c.value(edit(c.text(c.args[0]), s))
		}
		return Value{}
	}
}

func trim(t text, cutset string) text { return pieces.TrimRight(pieces.TrimLeft(t, cutset), cutset) }

// sought returns the first operand, and the second if that is a known string which is not empty.
func (c *textCall) sought() (t text, part string, ok bool) {
	t = c.text(c.args[0])
	part, _ = c.args[1].knownString()
	return t, part, part != "" && !c.wrong
}

func (c *textCall) indexOf() Value {
	t, part, ok := c.sought()
	if !ok {
		return Value{}
	}
	if before, _, found := strings.Cut(pieces.Start(t), part); found {
		return Known(ast.InternedTerm(utf8.RuneCountInString(before)))
	}
	switch has, known := pieces.Contains(t, pieces.Known(part)); {
	case has:
		return between(0, math.Inf(1), c.why)
	case known:
		return Known(ast.InternedTerm(-1))
	}
	return between(-1, math.Inf(1), c.why)
}

func (c *textCall) occurrences() Value {
	if parts := c.split(); parts.defined() {
		return minus([]Value{parts.size(), Known(ast.InternedTerm(1))})
	}
	return Value{}
}

func (c *textCall) split() Value {
	t, separator, ok := c.sought()
	if !ok {
		return Value{}
	}
	var entries []entry
	for _, part := range pieces.Split(t, separator) {
		e := entry{value: c.value(part.Text)}
		if part.Repeats {
			e.doubt, e.value.fixed = anyNumber(c.why), false
		}
		entries = append(entries, e)
	}
	return collect(arrayKind, entries)
}

func (c *textCall) replace() Value {
	t, old, ok := c.sought()
	if with, known := c.args[2].knownString(); ok && known {
		return c.value(pieces.Replace(t, old, with))
	}
	return Value{}
}

func (c *textCall) substring() Value {
	t := c.text(c.args[0])
	from, ok := knownInt(c.args[1])
	length, known := knownInt(c.args[2])
	switch start := []rune(pieces.Start(t)); {
	case !ok || !known || from < 0:
		return Value{}
	case from > len(start):
		return c.value(pieces.Any())
	case length < 0:
		return c.value(pieces.Join(pieces.Known(string(start[from:])), t[min(len(start), 1):]))
	case length <= len(start)-from:
		return c.value(pieces.Known(string(start[from : from+length])))
	default:
		return c.value(pieces.Join(pieces.Known(string(start[from:])), pieces.Any()))
	}
}

func (c *textCall) concat() Value {
	separator := c.text(c.args[0])
	if of := c.args[1].kind(); of != arrayKind && of != setKind {
		return Value{}
	}
	var parts []text
	known := true
	for e := range c.args[1].all {
		switch t := c.text(e.value); {
		case !known:
		case e.all() != nil:
			known, c.fixed, parts = false, false, append(parts, pieces.Any())
		case parts == nil:
			parts = append(parts, t)
		default:
			parts = append(parts, separator, t)
		}
	}
	return c.value(pieces.Join(parts...))
}

// shown is a value as %v writes it.
func (c *textCall) shown(v Value) text {
	if v.kind() == stringKind {
		return c.text(v)
	}
	if n, ok := knownInt(v); ok && v.term.String() == ast.InternedTerm(n).String() || v.isKnown() && v.kind() != numberKind {
		return pieces.Known(v.term.String())
	}
	c.fixed = false
	return pieces.Any()
}

// verb also matches a stray percent sign, and one with flags.
var verb = regexp.MustCompile(`%.?`)

func (c *textCall) sprintf() Value {
	format, known := c.args[0].knownString()
	values, ok := c.args[1].exact()
	if !known || !ok || c.args[1].kind() != arrayKind {
		return Value{}
	}
	texts := verb.Split(format, -1)
	parts := []text{pieces.Known(texts[0])}
	for i, v := range verb.FindAllString(format, -1) {
		switch {
		case v == "%%":
			parts = append(parts, pieces.Known("%"))
		case len(values) == 0 || v != "%s" && v != "%v" && v != "%d":
			return Value{}
		case v == "%v" || v == "%s" && values[0].kind() == stringKind || v == "%d" && values[0].kind() == numberKind:
			parts, values = append(parts, c.shown(values[0])), values[1:]
		default:
			parts, values, c.fixed = append(parts, pieces.Any()), values[1:], false
		}
		parts = append(parts, pieces.Known(texts[i+1]))
	}
	if len(values) > 0 {
		return Value{}
	}
	return c.value(pieces.Join(parts...))
}

// template is given the texts of a template string, and each of its expressions as the set of its values.
func (c *textCall) template() Value {
	var parts []text
	for e := range c.args[0].all {
		v := e.value
		if v.kind() == setKind {
			if values := slices.Collect(v.all); len(values) == 1 && values[0].sure() {
				v = values[0].value
			} else {
				v = unknown(anyKind, c.why)
			}
		}
		parts = append(parts, c.shown(v))
	}
	return c.value(pieces.Join(parts...))
}
