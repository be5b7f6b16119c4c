package changes

import (
	"bytes"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/attrpath"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// side is a value before or after, with its unknown parts.
type side struct {
	value   []byte
	unknown *mask
}

// shown lists the values that change. What is secret on either side is hidden on both.
func (v values) shown(secret *mask) []result.ValueChange {
	return appendFields(nil, "", side{v.before, v.beforeUnknown}, side{v.after, v.unknown}, secret)
}

func appendFields(list []result.ValueChange, at string, before, after side, secret *mask) []result.ValueChange {
	was, is := rawjson.Split(before.value), rawjson.Split(after.value)
	for _, name := range attributeNames(was, is, after.unknown.union(before.unknown)) {
		key := []byte(name)
		list = appendChanges(list, attrpath.Field(at, name), side{was[name], before.unknown.field(key)}, side{is[name], after.unknown.field(key)}, secret.field(key))
	}
	return list
}

// appendChanges goes as deep as both sides have the same shape.
func appendChanges(list []result.ValueChange, at string, before, after side, secret *mask) []result.ValueChange {
	if bytes.Equal(before.value, after.value) && before.unknown.covers(after.unknown) && after.unknown.covers(before.unknown) {
		return list
	}
	if !secret.isAll() && !before.unknown.isAll() && !after.unknown.isAll() {
		if rawjson.IsObject(before.value) && rawjson.IsObject(after.value) {
			return appendFields(list, at, before, after, secret)
		}
		if was, is := rawjson.List(before.value), rawjson.List(after.value); len(was) > 0 && len(was) == len(is) {
			for i := range was {
				list = appendChanges(list, attrpath.Item(at, i), side{was[i], before.unknown.item(i)}, side{is[i], after.unknown.item(i)}, secret.item(i))
			}
			return list
		}
	}
	return append(list, result.ValueChange{Path: at, Before: before.shown(secret), After: after.shown(secret)})
}

// shown is the value with its secrets and unknowns replaced by words. It is nil for one that is not set.
func (s side) shown(secret *mask) []byte {
	switch {
	case s.unknown.isAll():
		return []byte(result.ShownUnknown)
	case rawjson.IsNull(s.value):
		return nil
	case secret.isAll():
		return []byte(result.ShownSecret)
	case s.unknown == nil && secret == nil:
		return s.value
	case rawjson.IsObject(s.value):
		object := rawjson.Split(s.value)
		for _, name := range attributeNames(object, nil, s.unknown) {
			object[name] = side{object[name], s.unknown.field([]byte(name))}.shown(secret.field([]byte(name)))
		}
		return object.Join()
	}
	elements := rawjson.List(s.value)
	if len(elements) == 0 {
		return s.value
	}
	for i, element := range elements {
		if elements[i] = (side{element, s.unknown.item(i)}).shown(secret.item(i)); elements[i] == nil {
			elements[i] = element
		}
	}
	return rawjson.Array(elements)
}
