// Package values turns evaluated HCL into what policies see.
package values

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/lang/funcs"
)

// Encoded is a value as policies see it.
type Encoded struct {
	Object result.Object
	// Unknown is never nil.
	Unknown []result.Path
	// Sensitive lists the sensitive and ephemeral parts.
	Sensitive []result.Path
}

// Encode writes an object without its null and unknown attributes.
func Encode(v cty.Value) Encoded {
	e := Encoded{Unknown: []result.Path{}}
	tree := e.plain(v, result.Path{})
	if tree == nil {
		tree = struct{}{}
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(tree) // plain returns nothing that JSON cannot hold
	e.Object = bytes.TrimSpace(out.Bytes())
	return e
}

func (e *Encoded) plain(v cty.Value, path result.Path) any {
	if IsSecret(v) {
		e.Sensitive = append(e.Sensitive, slices.Clone(path))
	}
	v, _ = v.Unmark()
	ty := v.Type()
	switch {
	case !v.IsKnown() || ty.IsSetType() && !v.IsNull() && !v.Length().IsKnown():
		e.Unknown = append(e.Unknown, slices.Clone(path))
		return nil
	case v.IsNull():
		return nil
	case ty == cty.String:
		return v.AsString()
	case ty == cty.Bool:
		return v.True()
	case ty == cty.Number && !v.AsBigFloat().IsInf():
		return json.Number(v.AsBigFloat().Text('f', -1))
	case ty.IsObjectType() || ty.IsMapType():
		object := map[string]any{}
		for key, element := range v.Elements() {
			if inner := e.plain(element, append(path, key.AsString())); inner != nil {
				object[key.AsString()] = inner
			}
		}
		return object
	case v.CanIterateElements():
		list := []any{}
		for _, element := range v.Elements() {
			list = append(list, e.plain(element, append(path, len(list))))
		}
		return list
	default:
		e.Unknown = append(e.Unknown, slices.Clone(path))
		return nil
	}
}

// IsSecret reports whether the value as a whole is sensitive or ephemeral.
func IsSecret(v cty.Value) bool {
	return v.HasMark(funcs.Sensitive) || v.HasMark(funcs.Ephemeral)
}
