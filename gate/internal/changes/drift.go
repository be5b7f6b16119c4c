package changes

import (
	"bytes"
	"slices"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// Drifted names the attributes in which what exists differs from the state. Providers
// read back as empty what was never set, and nobody has changed that.
func Drifted(r *result.Resource) []string {
	before, after := rawjson.Split(r.Before), rawjson.Split(r.After)
	return slices.DeleteFunc(attributeNames(before, after, nil), func(name string) bool { return alike(before[name], after[name]) })
}

func alike(before, after []byte) bool {
	switch {
	case bytes.Equal(before, after):
		return true
	case rawjson.IsNull(before) || rawjson.IsNull(after):
		return isEmpty(before) && isEmpty(after)
	case rawjson.IsObject(before) && rawjson.IsObject(after):
		was, is := rawjson.Split(before), rawjson.Split(after)
		return !slices.ContainsFunc(attributeNames(was, is, nil), func(name string) bool { return !alike(was[name], is[name]) })
	}
	return rawjson.IsArray(before) && rawjson.IsArray(after) && slices.EqualFunc(rawjson.List(before), rawjson.List(after), alike)
}

func isEmpty(v []byte) bool {
	return rawjson.IsNull(v) || slices.Contains([]string{`""`, "[]", "{}"}, string(v))
}
