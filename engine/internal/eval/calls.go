package eval

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// operand is a value, without its outer marks, together with its flow.
type operand struct {
	value cty.Value
	flow  *Flow
}

type element struct {
	operand
	key operand
}

func (f *Frame) operand(expr hcl.Expression) operand {
	v, _ := f.Value(expr).Unmark()
	return operand{v, f.Trace(expr)}
}

func (o operand) elements() (elements []element, known bool) {
	if !Iterable(o.value) {
		return nil, false
	}
	for key, v := range o.value.Elements() {
		name, _ := Text(key)
		v, _ = v.Unmark()
		keyFlow, valueFlow := o.flow.element(name, o.value.Type().IsSetType())
		if Keyed(o.value) {
			valueFlow = o.flow.Pick(name)
		}
		elements = append(elements, element{operand{v, valueFlow}, operand{key, keyFlow}})
	}
	return elements, true
}

// traceCall follows a function. Those that choose or rearrange elements are
// followed exactly, and any other result is made from all of its arguments.
func (f *Frame) traceCall(call *hclsyntax.FunctionCallExpr) *Flow {
	name, flows := functionName(call), f.traceEach(call.Args...)
	if !slices.ContainsFunc(flows, func(from *Flow) bool { return from != nil }) && !impure(name) {
		return nil
	}
	var from *Flow
	switch follow := collectionFunctions[name]; {
	case len(flows) == 0 || slices.Contains([]string{"length", "can", "contains", "index", "issensitive"}, name):
	case name == "tomap" || name == "sensitive" || name == "nonsensitive":
		return flows[0]
	case name == "try":
		from = f.traceTry(call.Args, flows)
	case name == "setsubtract" || name == "setintersection" || name == "matchkeys":
		from = oneOf(flows[0])
	case follow == nil:
		from = mix(flows...)
	default:
		args, known := f.operands(call, flows)
		if !known || len(args) == 0 {
			from = oneOf(flows...)
		} else if from = follow(args); from != nil && !strings.HasPrefix(name, "coalesce") {
			return f.built(call, from)
		}
	}
	return from.by(f.computing(call))
}

func functionName(call *hclsyntax.FunctionCallExpr) string {
	return strings.TrimPrefix(call.Name, "core::")
}

// impure reports whether a function may give an unknown for known arguments.
func impure(name string) bool {
	return strings.HasPrefix(name, "provider::") || slices.Contains([]string{"timestamp", "plantimestamp", "uuid", "bcrypt", "templatefile", "templatestring"}, name)
}

func callsImpure(node hclsyntax.Node) (found bool) {
	eachCall(node, func(call *hclsyntax.FunctionCallExpr) { found = found || impure(functionName(call)) })
	return found
}

func eachCall(node hclsyntax.Node, visit func(*hclsyntax.FunctionCallExpr)) {
	_ = hclsyntax.VisitAll(node, func(node hclsyntax.Node) hcl.Diagnostics {
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok {
			visit(call)
		}
		return nil
	})
}

func (f *Frame) operands(call *hclsyntax.FunctionCallExpr, flows []*Flow) (args []operand, known bool) {
	for i, expr := range call.Args {
		v, _ := f.Value(expr).Unmark()
		args = append(args, operand{v, flows[i]})
	}
	if !call.ExpandFinal {
		return args, true
	}
	last := len(args) - 1
	elements, known := args[last].elements()
	args = args[:last]
	for _, e := range elements {
		args = append(args, e.operand)
	}
	return args, known
}

func (f *Frame) traceTry(args []hclsyntax.Expression, flows []*Flow) *Flow {
	for i, arg := range args {
		v, diags := f.Evaluate(arg)
		switch {
		case diags.HasErrors():
		case !v.IsKnown() && !flows[i].fromResources():
			return oneOf(flows[i:]...)
		default:
			return flows[i]
		}
	}
	return oneOf(flows...)
}

var collectionFunctions = map[string]func(args []operand) *Flow{
	"coalesce":     firstPresent,
	"coalescelist": firstPresent,
	"concat":       concatenate,
	"element":      elementAt,
	"flatten":      func(args []operand) *Flow { return flatten(args[0]) },
	"keys":         func(args []operand) *Flow { return keysOf(args[0]) },
	"lookup":       lookUp,
	"merge":        merge,
	"one":          func(args []operand) *Flow { return only(args[0]) },
	"reverse":      reverse,
	"setproduct":   product,
	"slice":        slice,
	"tolist":       concatenate,
	"toset":        func(args []operand) *Flow { return asSet(args[0]) },
	"values":       concatenate,
	"zipmap":       zip,
}

func flowsOf(args []operand) []*Flow {
	flows := make([]*Flow, len(args))
	for i, arg := range args {
		flows[i] = arg.flow
	}
	return flows
}

func firstPresent(args []operand) *Flow {
	for i, arg := range args {
		text, isText := Text(arg.value)
		switch {
		case arg.value.IsNull() || isText && text == "" || Iterable(arg.value) && arg.value.LengthInt() == 0:
		case !arg.value.IsKnown() && !arg.flow.fromResources():
			return oneOf(flowsOf(args[i:])...)
		default:
			return arg.flow
		}
	}
	return nil
}

func concatenate(args []operand) *Flow {
	var items []*Flow
	for _, arg := range args {
		more, known := arg.inOrder()
		if !known {
			return blur(flowsOf(args)...)
		}
		items = append(items, more...)
	}
	return listOf(items)
}

func elementAt(args []operand) *Flow {
	index, known := args[len(args)-1].integer()
	if from := args[0].value; known && Iterable(from) && from.LengthInt() > 0 {
		length := from.LengthInt()
		return args[0].flow.Pick(strconv.Itoa((index%length + length) % length))
	}
	return args[0].flow.anyPart()
}

// inOrder lists the flows of a sequence's elements, if each has a position that is known.
func (o operand) inOrder() (items []*Flow, known bool) {
	elements, known := o.elements()
	for _, e := range elements {
		items = append(items, e.flow)
	}
	return items, known && (o.flow == nil || o.flow.shape != blurred)
}

func reverse(args []operand) *Flow {
	items, known := args[0].inOrder()
	if !known {
		return blur(args[0].flow)
	}
	slices.Reverse(items)
	return listOf(items)
}

func slice(args []operand) *Flow {
	if items, known := args[0].inOrder(); known && len(args) == 3 {
		from, fromKnown := args[1].integer()
		to, toKnown := args[2].integer()
		if fromKnown && toKnown && 0 <= from && from <= to && to <= len(items) {
			return listOf(items[from:to])
		}
	}
	return oneOf(args[0].flow)
}

func (o operand) integer() (n int, known bool) {
	text, _ := Text(o.value)
	n, err := strconv.Atoi(text)
	return n, err == nil
}

// maxProduct bounds the combinations that are followed one by one.
const maxProduct = 100_000

// product follows lists only: with a set among them the result is one, in an order of its own.
func product(args []operand) *Flow {
	rows := [][]*Flow{nil}
	for _, arg := range args {
		items, known := arg.inOrder()
		if !known || arg.value.Type().IsSetType() || len(rows)*len(items) > maxProduct {
			return blur(flowsOf(args)...)
		}
		var longer [][]*Flow
		for _, row := range rows {
			for _, item := range items {
				longer = append(longer, append(slices.Clip(row), item))
			}
		}
		rows = longer
	}
	items := make([]*Flow, len(rows))
	for i, row := range rows {
		items[i] = listOf(row)
	}
	return listOf(items)
}

func only(collection operand) *Flow {
	if elements, _ := collection.elements(); len(elements) == 1 && collection.flow != nil && collection.flow.shape == list {
		return elements[0].flow
	}
	return mix(collection.flow)
}

func flatten(nested operand) *Flow {
	var items []*Flow
	var walk func(o operand) bool
	walk = func(o operand) bool {
		elements, known := o.elements()
		if !known || Keyed(o.value) {
			items = append(items, o.flow)
			return o.value.IsKnown() || o.value.Type().IsPrimitiveType()
		}
		whole := true
		for _, e := range elements {
			whole = walk(e.operand) && whole
		}
		return whole
	}
	if !walk(nested) || nested.flow != nil && nested.flow.shape == blurred {
		return blur(nested.flow)
	}
	return listOf(items)
}

func keysOf(collection operand) *Flow {
	elements, _ := collection.elements()
	items := make([]*Flow, len(elements))
	for i, e := range elements {
		items[i] = e.key.flow
	}
	return listOf(items)
}

func lookUp(args []operand) *Flow {
	if len(args) < 2 {
		return nil
	}
	var otherwise *Flow
	if len(args) > 2 {
		otherwise = args[2].flow
	}
	name, known := Text(args[1].value)
	if !known || !Iterable(args[0].value) {
		return mix(args[0].flow.anyPart(), oneOf(otherwise))
	}
	if _, diags := hcl.Index(args[0].value, cty.StringVal(name), nil); diags.HasErrors() {
		return otherwise
	}
	return args[0].flow.Pick(name)
}

func merge(args []operand) *Flow {
	var merged objectFlow
	for _, arg := range args {
		elements, known := arg.elements()
		if !known && !arg.value.IsNull() || arg.flow != nil && arg.flow.shape == blurred {
			return blur(flowsOf(args)...)
		}
		for _, e := range elements {
			name, _ := Text(e.key.value)
			merged.put(name, e.key.flow, e.flow)
		}
	}
	return merged.flow()
}

func zip(args []operand) *Flow {
	keys, keysKnown := args[0].elements()
	values, valuesKnown := args[len(args)-1].elements()
	if !keysKnown || !valuesKnown || len(keys) != len(values) || !args[0].value.IsWhollyKnown() {
		return blur(flowsOf(args)...)
	}
	var zipped objectFlow
	for i, key := range keys {
		name, _ := Text(key.value)
		zipped.put(name, key.flow, values[i].flow)
	}
	return zipped.flow()
}

// asSet names each element by its value, as for_each does.
func asSet(collection operand) *Flow {
	elements, known := collection.elements()
	if !known || !collection.flow.fromResources() || collection.flow.shape == blurred {
		return mix(collection.flow)
	}
	var set objectFlow
	for _, e := range elements {
		name, known := Text(e.value)
		if !known {
			return mix(collection.flow)
		}
		from := mix(set.known.Pick(name), e.flow)
		set.put(name, from, from)
	}
	return set.flow()
}
