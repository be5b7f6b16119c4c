// Package datasource works out what a preview knows of a data source that it
// does not read: what the code determines, and what the user's facts say.
package datasource

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/stackgate/stackgate/engine/internal/known"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/suggest"
)

// Settings is what a provider's configuration says of where it works.
type Settings struct {
	// Region is empty unless it is written and known.
	Region string
	// DefaultTags is a map of strings, and may be unknown in whole or in part.
	DefaultTags cty.Value
	// Version is the provider's.
	Version string
}

func (s Settings) atLeast(oldest string) bool {
	v, err := version.NewVersion(s.Version)
	return err == nil && v.GreaterThanOrEqual(version.Must(version.NewVersion(oldest)))
}

// Determined reports whether the code alone may settle a type of data source.
func Determined(dataSourceType string) bool {
	return known.IsDocument(dataSourceType) || fromAWS[dataSourceType] != nil
}

// Instance is an instance of a data block.
type Instance struct {
	// Address is within the unit. The keys of its modules may be unknown.
	Address address.Address
	// Planned is its object as Terraform plans a read that it puts off: the arguments, and unknowns for the rest.
	Planned cty.Value
	// Written reports whether the block gives an argument a value that may not be null.
	Written  func(name string) bool
	Settings func() Settings
	// Facts are those for its block.
	Facts Facts
}

// Assumption is an attribute that was taken from a fact.
type Assumption struct {
	Fact      *Fact
	Attribute string
}

// Read fills in what is known of the instance. What the code determines wins over
// mock_data, which speaks of a whole type: tests often mock every policy document as "{}".
func (i Instance) Read() (cty.Value, []Assumption, hcl.Diagnostics) {
	values, determined := i.Planned.AsValueMap(), i.determined()
	for name, v := range determined {
		if i.isOpen(name) {
			values[name] = v
		}
	}
	var diags hcl.Diagnostics
	assumed := map[string]Assumption{}
	for _, fact := range i.facts() {
		for _, name := range slices.Sorted(maps.Keys(fact.values)) {
			v, err := conformAttribute(i.Planned, name, fact.values[name])
			_, isDetermined := determined[name]
			switch {
			case err != nil:
				diags = diags.Extend(hclfile.Errorf(fact.written[name], "Fact does not fit "+fact.Type, "%v", err))
			case fact.Target == nil && (isDetermined || known.IsDocument(fact.Type)):
			case i.isOpen(name):
				values[name], assumed[name] = v, Assumption{fact, name}
			}
		}
	}
	return cty.ObjectVal(values), slices.Collect(maps.Values(assumed)), diags
}

// isOpen reports whether the provider would give an attribute its value.
func (i Instance) isOpen(name string) bool {
	return i.Planned.Type().HasAttribute(name) && !i.Planned.GetAttr(name).IsKnown() && !i.Written(name)
}

// argument is null if it is left out, or the provider's version lacks it.
func (i Instance) argument(name string) cty.Value {
	if !i.Planned.Type().HasAttribute(name) {
		return cty.NullVal(cty.String)
	}
	if i.isOpen(name) {
		return cty.NullVal(i.Planned.Type().AttributeType(name))
	}
	return i.Planned.GetAttr(name)
}

func (i Instance) determined() map[string]cty.Value {
	dataSourceType := i.Address.Last().Type
	if read := fromAWS[dataSourceType]; read != nil {
		return read(i)
	}
	config := map[string]cty.Value{}
	for name := range i.Planned.Type().AttributeTypes() {
		config[name] = i.argument(name)
	}
	if state, ok := known.Read(dataSourceType, cty.ObjectVal(config)); ok {
		return state.AsValueMap()
	}
	return nil
}

// facts returns those about this instance. There are none if an unknown key leaves that open.
func (i Instance) facts() (about Facts) {
	for _, f := range i.Facts {
		_, target := f.split()
		for n, step := range target {
			if !step.Key.IsNone() && i.Address[n].Key.IsUnknown() {
				return nil
			}
		}
		if target.Contains(i.Address) {
			about = append(about, f)
		}
	}
	return about
}

func conformAttribute(planned cty.Value, name string, given cty.Value) (cty.Value, error) {
	types := planned.Type().AttributeTypes()
	if _, ok := types[name]; !ok {
		return cty.NilVal, fmt.Errorf("There is no attribute %q. %s", name, suggest.Hint(name, slices.Sorted(maps.Keys(types)))) //nolint:staticcheck // a diagnostic's detail
	}
	v, err := conform(given, types[name])
	if err != nil {
		return cty.NilVal, fmt.Errorf("In %s: %w", name, err) //nolint:staticcheck // likewise
	}
	return v, nil
}

// conform converts a fact's value to a type, with unknowns for the attributes that it leaves out. No error quotes a value.
func conform(given cty.Value, ty cty.Type) (v cty.Value, err error) {
	switch {
	case given.IsNull() || !given.IsKnown():
	case ty.IsObjectType() && isKeyed(given.Type()):
		values := map[string]cty.Value{}
		for name, part := range ty.AttributeTypes() {
			values[name] = cty.UnknownVal(part)
		}
		for name, part := range given.AsValueMap() {
			if values[name], err = conformAttribute(cty.UnknownVal(ty), name, part); err != nil {
				return cty.NilVal, err
			}
		}
		return cty.ObjectVal(values), nil
	case (ty.IsListType() || ty.IsSetType()) && ty.ElementType().IsObjectType() && isKeyed(given.Type()):
		// terraform test applies one object to each element, and how many there are stays open.
		_, err = conform(given, ty.ElementType())
		return cty.UnknownVal(ty), err
	case ty.IsCollectionType() && given.CanIterateElements() && isKeyed(given.Type()) == ty.IsMapType():
		if given, err = conformElements(given, ty.ElementType()); err != nil {
			return cty.NilVal, err
		}
	}
	if v, err = convert.Convert(given, ty); err != nil {
		return cty.NilVal, errors.New("give a value of the type " + ty.FriendlyNameForConstraint() + ".")
	}
	return v, nil
}

func conformElements(given cty.Value, ty cty.Type) (cty.Value, error) {
	var list []cty.Value
	byKey := map[string]cty.Value{}
	for key, element := range given.Elements() {
		v, err := conform(element, ty)
		if err != nil {
			return cty.NilVal, err
		}
		if list = append(list, v); isKeyed(given.Type()) {
			byKey[key.AsString()] = v
		}
	}
	if isKeyed(given.Type()) {
		return cty.ObjectVal(byKey), nil
	}
	return cty.TupleVal(list), nil
}
