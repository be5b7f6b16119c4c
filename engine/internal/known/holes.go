package known

import (
	"crypto/rand"
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/lang/funcs"
)

// Holes lets a cty value carry what a Partial says, so that it can pass through
// variables, outputs and functions. A hole in a string is a marker. What cty has
// no shape for, such as a choice or a list in no known order, is a box. Code
// that looks into a string or a collection must ask Inexact first.
//
// Its zero value is ready. It is not safe for concurrent use.
type Holes struct {
	// Secrets, if set, receives the secret strings that become parts of a Partial.
	Secrets *result.Secrets

	// hidden holds the secrets that have been met.
	hidden map[string]bool

	list    []*result.Hole
	numbers map[*result.Hole]int
	// escaped gives the hole whose text, escaped for JSON, is another's. encoded gives the value whose JSON it is.
	escaped map[*result.Hole]*result.Hole
	encoded map[*result.Hole]*result.Partial
	joined  map[*result.Hole]joining
	// sets holds the known sets, which a Partial does not tell from lists, though a loop does.
	sets map[*result.Partial]cty.Value
}

// A marker is markerStart, the hole's number and markerEnd. No user's text can hold one.
var markerStart = "\uE000" + rand.Text()

const markerEnd = "\uE001"

var box = cty.Capsule("partly known value", reflect.TypeFor[result.Partial]())

// waitsFor marks an unknown with an address that it rests on.
type waitsFor string

// Waiting marks an unknown value with addresses that it rests on.
func Waiting(v cty.Value, addresses ...string) cty.Value {
	for _, address := range addresses {
		v = v.Mark(waitsFor(address))
	}
	return v
}

// Boxed reports whether a value is a box, of which cty can tell nothing.
func Boxed(v cty.Value) bool { return v.Type().Equals(box) && v.IsKnown() && !v.IsNull() }

// Inexact reports whether there is a marker or a box anywhere in the values.
func Inexact(all ...cty.Value) bool {
	return slices.ContainsFunc(all, func(v cty.Value) bool {
		switch v, _ = v.Unmark(); {
		case !v.IsKnown() || v.IsNull():
			return false
		case v.Type() == cty.String:
			return strings.Contains(v.AsString(), markerStart)
		case v.CanIterateElements():
			return Inexact(v.AsValueSlice()...)
		default:
			return Boxed(v)
		}
	})
}

func (h *Holes) marker(hole *result.Hole) string {
	if _, listed := h.numbers[hole]; !listed {
		set(&h.numbers, hole, len(h.list))
		h.list = append(h.list, hole)
	}
	return markerStart + strconv.Itoa(h.numbers[hole]) + markerEnd
}

func set[K comparable, V any](m *map[K]V, key K, v V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = v
}

func (h *Holes) marked(pieces []result.Piece) string {
	var s strings.Builder
	for _, piece := range pieces {
		if s.WriteString(piece.Text); piece.Hole != nil {
			s.WriteString(h.marker(piece.Hole))
		}
	}
	return s.String()
}

// fromMarked reads a string that may have markers.
func (h *Holes) fromMarked(s string) *result.Partial {
	if !strings.Contains(s, markerStart) {
		return text(s)
	}
	p := &result.Partial{Kind: result.Text}
	for i, part := range strings.Split(s, markerStart) {
		if i > 0 {
			var hole *result.Hole
			hole, part = h.cutMarker(part)
			p.Pieces = append(p.Pieces, result.Piece{Hole: hole})
		}
		if part != "" {
			p.Pieces = append(p.Pieces, result.Piece{Text: part})
		}
	}
	p.Document = h.decode(p.Pieces)
	return p
}

// cutMarker reads what follows markerStart.
func (h *Holes) cutMarker(s string) (hole *result.Hole, rest string) {
	digits, rest, _ := strings.Cut(s, markerEnd)
	number, _ := strconv.Atoi(digits)
	return h.list[number], rest
}

// join makes one string of pieces.
func (h *Holes) join(pieces ...result.Piece) *result.Partial { return h.fromMarked(h.marked(pieces)) }

// Value is the inverse of Partial.
func (h *Holes) Value(p *result.Partial) cty.Value {
	switch {
	case p.Kind == result.Anything:
		return Waiting(cty.DynamicVal, p.WaitsFor...)
	case p.Kind == result.Primitive:
		return values.Marked(planjson.Value(p.Value, nil, nil), h.secretsIn(p) > 0, false) // so that what cty makes of it is a secret too
	case p.Kind == result.Text:
		return cty.StringVal(h.marked(p.Pieces))
	case !isPlain(p) || p.Unordered && len(p.Members) > 0:
		return cty.CapsuleVal(box, p)
	}
	if v, isSet := h.sets[p]; isSet {
		return v
	}
	list, object := make([]cty.Value, len(p.Members)), map[string]cty.Value{}
	for i, m := range p.Members {
		if list[i] = h.Value(m.Value); p.Kind == result.Map {
			key, _ := stringOf(m.Key)
			object[key] = list[i]
		}
	}
	if p.Kind == result.Map {
		return cty.ObjectVal(object)
	}
	return cty.TupleVal(list)
}

// isPlain reports whether a value is a collection whose keys or positions are known.
func isPlain(p *result.Partial) bool {
	return p.Kind != result.Choice && (!p.Unordered || len(p.Members) < 2) && !slices.ContainsFunc(p.Members, func(m result.Member) bool {
		return m.Repeats || m.Key != nil && m.Key.Kind != result.Primitive
	})
}

// Partial says what is known of a value. Nothing is of an ephemeral one, which no plan holds.
func (h *Holes) Partial(v cty.Value) *result.Partial { return h.partial(v, nil, false) }

func (h *Holes) partial(v cty.Value, waits []string, secret bool) *result.Partial {
	ephemeral := v.HasMark(funcs.Ephemeral)
	secret = secret || values.IsSecret(v)
	v, marks := v.Unmark()
	for mark := range marks {
		if address, ok := mark.(waitsFor); ok {
			waits = append(slices.Clip(waits), string(address))
		}
	}
	switch ty := v.Type(); {
	case !v.IsKnown() || ephemeral || ty.IsCapsuleType() && !Boxed(v) || ty == cty.Number && !v.IsNull() && v.AsBigFloat().IsInf():
		return Anything(&result.Partial{WaitsFor: waits})
	case v.IsNull():
		return null
	case Boxed(v):
		p, _ := v.EncapsulatedValue().(*result.Partial)
		return h.hide(p, secret)
	case ty == cty.String:
		return h.hide(h.fromMarked(v.AsString()), secret)
	case ty == cty.Number:
		return h.hide(&result.Partial{Kind: result.Primitive, Value: v.AsBigFloat().Append(nil, 'f', -1)}, secret)
	case ty == cty.Bool:
		return &result.Partial{Kind: result.Primitive, Value: json.RawMessage(strconv.FormatBool(v.True()))}
	default:
		return h.collection(v, waits, secret)
	}
}

func (h *Holes) collection(v cty.Value, waits []string, secret bool) *result.Partial {
	p := &result.Partial{Kind: result.List, Unordered: v.Type().IsSetType() && (!v.IsWhollyKnown() || Inexact(v))}
	for key, element := range v.Elements() {
		if !v.Type().IsObjectType() && !v.Type().IsMapType() {
			p.Members = append(p.Members, result.Member{Value: h.partial(element, waits, secret)})
		} else {
			named := element.Type() == cty.String && result.CredentialName(key.AsString())
			put(p, key.AsString(), h.partial(element, waits, secret || named), false)
		}
	}
	if v.Type().IsObjectType() || v.Type().IsMapType() {
		p.Kind = result.Map
	} else if v.Type().IsSetType() && !p.Unordered {
		set(&h.sets, p, v)
	}
	return p
}

// Unknown is a value of which nothing is known, but that it is made from the others.
func (h *Holes) Unknown(from ...cty.Value) cty.Value {
	return h.Value(Anything(h.partial(cty.TupleVal(from), nil, false)))
}
