package eval

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/internal/lang/ref"
)

// Namespace gathers the values that an expression refers to into nested objects.
type Namespace struct {
	value cty.Value
	inner map[string]*Namespace
}

// Set puts a value at a path of names.
func (n *Namespace) Set(v cty.Value, path ...string) {
	for _, name := range path {
		if n.inner == nil {
			n.inner = map[string]*Namespace{}
		}
		if n.inner[name] == nil {
			n.inner[name] = &Namespace{}
		}
		n = n.inner[name]
	}
	n.value = v
}

// Declare gives a declaration its value, under the spelling of one reference to it.
func (n *Namespace) Declare(r ref.Ref, v cty.Value) { n.Set(v, ref.Names(r.Start)...) }

// variables builds the objects. A value that was set as a whole wins over its parts.
func (n *Namespace) variables() map[string]cty.Value {
	values := make(map[string]cty.Value, len(n.inner))
	for name, inner := range n.inner {
		if values[name] = inner.value; inner.value.Type() == cty.NilType {
			values[name] = cty.ObjectVal(inner.variables())
		}
	}
	return values
}
