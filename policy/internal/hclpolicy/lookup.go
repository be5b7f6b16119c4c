package hclpolicy

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// The functions that look beyond the subject.
const (
	resourcesName  = "core::getresources"
	dataSourceName = "core::getdatasource"
	httpName       = "core::gethttprequest"
)

var lookupArguments = map[string]string{
	resourcesName:  "a resource type, and an object of the attributes to match",
	dataSourceName: "the type of a data source, and an object of its arguments",
	httpName:       "a URL, and an object of headers",
}

// lookup is a call of one of those.
type lookup struct {
	*hclsyntax.FunctionCallExpr
	// join is set if a for expression picks from the result by one attribute.
	join *join
}

// Value implements hcl.Expression.
func (n *lookup) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	if n.join != nil {
		if picked, ok := n.join.pick(ctx, n); ok {
			return picked, nil
		}
	}
	args := []cty.Value{null, null}
	for i, arg := range n.Args {
		var diags hcl.Diagnostics
		if args[i], diags = arg.Value(ctx); diags.HasErrors() {
			return cty.DynamicVal, diags
		}
	}
	name, _ := args[0].Unmark()
	object, _ := args[1].Unmark()
	if !name.IsKnown() || !object.IsKnown() {
		return unknownFrom(cty.TupleVal(args)), nil
	}
	if !isText(name) || !object.IsNull() && !isMapping(object) {
		return cty.DynamicVal, hclfile.Errorf(n.Range(), "Wrong arguments", "%s takes %s.", n.Name, lookupArguments[n.Name])
	}
	var attributes map[string]cty.Value
	if !object.IsNull() {
		attributes = object.AsValueMap()
	}
	e := evaluatorOf(ctx)
	value, err := e.lookUp(n.Name, name.AsString(), attributes)
	if _, unanswered := errors.AsType[noResponse](err); unanswered {
		return cty.DynamicVal, hclfile.Errorf(n.Range(), stopped, "%v.", err)
	} else if err != nil {
		return cty.DynamicVal, hclfile.Errorf(n.Range(), "Error in function call", "%v.", err)
	}
	if !value.IsKnown() {
		e.touched = append(e.touched, holesIn(value)...)
	}
	return value, nil
}

func isMapping(v cty.Value) bool { return v.Type().IsObjectType() || v.Type().IsMapType() }

func (e *evaluator) lookUp(function, name string, attributes map[string]cty.Value) (cty.Value, error) {
	if function == resourcesName {
		return e.resources(name, attributes), nil
	}
	e.read |= readOutside
	maps.DeleteFunc(attributes, func(_ string, v cty.Value) bool { return v.IsNull() })
	arguments := cty.ObjectVal(attributes)
	if !arguments.IsWhollyKnown() {
		return unknownFrom(arguments), nil
	}
	arguments, _ = arguments.UnmarkDeep()
	switch {
	case function == httpName:
		return e.set.request(e.watch.Context(), name, arguments)
	case e.scope.dataMocks != nil:
		return e.dataMock(name, arguments)
	}
	return e.dataSource(name, arguments), nil
}

// dataMock prefers a mock that has all the arguments to one that leaves some out.
func (e *evaluator) dataMock(sourceType string, arguments cty.Value) (cty.Value, error) {
	for _, strict := range []bool{true, false} {
		for _, m := range e.scope.dataMocks[sourceType] {
			fits := true
			for name, want := range arguments.AsValueMap() {
				got, found := m.attrs.attribute(name, e.mode)
				fits = fits && (found && sameJSON(got, want) || !found && !strict)
			}
			if fits {
				return m.attrs.value(e.mode), nil
			}
		}
	}
	return cty.NilVal, fmt.Errorf("no data %q block of this test has those arguments", sourceType)
}

// sameJSON compares two known values, whatever their kinds of collection.
func sameJSON(a, b cty.Value) bool {
	a, _ = a.UnmarkDeep()
	x, err := stdlib.JSONEncode(a)
	y, other := stdlib.JSONEncode(b)
	return err == nil && other == nil && x.RawEquals(y)
}

// dataSource finds a data block with exactly these arguments, since any other asks another question.
func (e *evaluator) dataSource(sourceType string, arguments cty.Value) cty.Value {
	encoded, err := stdlib.JSONEncode(arguments)
	if err == nil {
		if found := e.scope.dataSources()[[2]string{sourceType, encoded.AsString()}]; found != nil {
			return found.value(e.mode)
		}
	}
	return unknownNamed("the data source " + sourceType)
}

// dataSources holds what the data blocks gave, by their types and the JSON of their arguments.
func (s *scope) dataSources() map[[2]string]*object {
	if s.sources != nil {
		return s.sources
	}
	s.sources = map[[2]string]*object{}
	for _, u := range s.units {
		for _, source := range slices.Backward(u.DataSources) {
			o := &object{
				owner: &owner{address: source.Address, context: &result.Context{Component: u.Component}, isData: true},
				root:  part{value: source.Values, unknown: source.ValuesUnknown, sensitive: source.Sensitive},
			}
			arguments, err := stdlib.JSONEncode(fromJSON(source.Config))
			if err == nil && len(source.Unknown) == 0 && rawjson.IsObject(o.root.value) {
				s.sources[[2]string{source.Type, arguments.AsString()}] = o
			}
		}
	}
	return s.sources
}
