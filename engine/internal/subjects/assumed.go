package subjects

import (
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// doubtAssumed makes unknown what a preview kept from state without the
// configuration's word for it. Otherwise removing deletion_protection = true would pass.
func (b *builder) doubtAssumed(i *instance) {
	if b.Assumed == nil || i.Action != result.NoOp {
		return
	}
	for _, path := range b.Assumed(i.change.Address) {
		i.After, i.Unknown = without(i.After, path), append(i.Unknown, path)
	}
}

// without takes the attribute at a path out of a value, or makes the element there null.
func without(value []byte, path result.Path) []byte {
	if len(path) == 0 || value == nil {
		return nil
	}
	if index, ok := path[0].(int); ok {
		elements := rawjson.List(value)
		if index >= len(elements) {
			return value
		}
		if elements[index] = without(elements[index], path[1:]); elements[index] == nil {
			elements[index] = []byte("null")
		}
		return rawjson.Array(elements)
	}
	object := rawjson.Split(value)
	if name, _ := path[0].(string); object[name] != nil {
		object[name] = without(object[name], path[1:])
	}
	return object.Join()
}
