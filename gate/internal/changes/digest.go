package changes

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strconv"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/attrpath"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// Results are stored, so what a digest covers and how it is written must never change.

func sum(canonical []byte) string {
	hash := sha256.Sum256(canonical)
	return hex.EncodeToString(hash[:16])
}

// usualSize is room for the canonical form of most values, which then needs no allocation.
const usualSize = 2048

// part is a piece of a resource's planned value.
type part struct {
	value []byte
	// skipped flags what is not compared. The path into the reviewed value is at.
	skipped *mask
	at      string
	// In a later plan, unknown flags what that does not know, and path leads to the part.
	unknown *mask
	path    result.Path
}

// canonical writes what is compared of a part. An array with a skipped part may be a set, whose
// members change places as they become known. It is only noted, and its elements are compared on their own.
func (p part) canonical(out []byte, arrays *[]part) []byte {
	switch {
	case p.skipped.isAll():
		return out
	case p.skipped == nil:
		if rawjson.IsNull(p.value) {
			return out
		}
		return append(out, p.value...)
	case rawjson.IsArray(p.value):
		*arrays = append(*arrays, p)
		return append(out, '[')
	case !rawjson.IsObject(p.value):
		return append(append(out, '='), p.value...)
	}
	out = append(out, '{')
	for name, value := range rawjson.Members(p.value) {
		skipped := p.skipped.field(name)
		if skipped.isAll() {
			continue
		}
		out = append(append(strconv.AppendInt(out, int64(len(name)), 10), ':'), name...)
		if skipped == nil {
			out = append(out, value...)
		} else {
			out = p.field(string(name), value).canonical(out, arrays)
		}
		out = append(out, ',')
	}
	return append(out, '}')
}

func (p part) field(name string, value []byte) part {
	key := []byte(name)
	return part{value, p.skipped.field(key), attrpath.Field(p.at, name), p.unknown.field(key), append(slices.Clip(p.path), name)}
}

// digester fills in the digests of an entry.
type digester struct{ *result.ResourceChange }

// record returns the digest of a value, and stores those of the elements that are compared on their own.
func (d digester) record(at string, value []byte, skipped *mask) string {
	var arrays []part
	digest := sum(part{value: value, skipped: skipped, at: at}.canonical(make([]byte, 0, usualSize), &arrays))
	for _, array := range arrays {
		for i, element := range rawjson.Elements(array.value) {
			d.store(attrpath.Item(array.at, i), element, array.skipped.item(i))
		}
	}
	return digest
}

func (d digester) store(at string, value []byte, skipped *mask) {
	if d.Digests == nil {
		d.Digests = map[string]string{}
	}
	d.Digests[at] = d.record(at, value, skipped)
}

// digestAttributes digests each attribute of an update on its own, so that a later plan may change fewer of
// them, or those of several reviews. It returns what is skipped among them.
func digestAttributes(e *result.ResourceChange, after []byte, skipped *mask) *mask {
	attributes := attributesOf(e, after)
	var fields map[string]*mask
	for _, name := range compared(e, attributes) {
		within := skipped.field([]byte(name))
		if (digester{e}).store(attrpath.Field("", name), attributes[name], within); within != nil {
			put(&fields, name, within)
		}
	}
	if e.Digest = sumOfDigests(e.Digests); fields == nil {
		return nil
	}
	return &mask{fields: fields}
}

// attributesOf splits off what compared needs of an object.
func attributesOf(e *result.ResourceChange, after []byte) rawjson.Object {
	attributes := rawjson.Object{}
	for name, value := range rawjson.Members(after) {
		if e.Importing || slices.Contains(e.Changed, string(name)) {
			attributes[string(name)] = value
		}
	}
	return attributes
}

// compared names what matters of a resource that stays: what changes, and which object is imported.
func compared(e *result.ResourceChange, attributes rawjson.Object) []string {
	switch {
	case !e.Importing:
		return e.Changed
	case attributes["id"] != nil:
		return append(slices.Clip(e.Changed), "id")
	}
	return slices.AppendSeq(slices.Clip(e.Changed), maps.Keys(attributes))
}

func sumOfDigests(digests map[string]string) string {
	var out []byte
	for _, path := range slices.Sorted(maps.Keys(digests)) {
		out = append(strconv.AppendQuote(out, path), digests[path]...)
	}
	return sum(out)
}
