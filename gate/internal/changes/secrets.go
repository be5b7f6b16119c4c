package changes

import (
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
	"github.com/stackgate/stackgate/internal/redact"
)

// Shorter numbers and keys are met by chance, so that hiding them would say what the secret is.
const (
	shortestNumber = 4
	shortestKey    = 8
)

// secretFinder flags the parts of values that are marked sensitive, or that hold a secret which has lost its mark.
type secretFinder struct {
	redactor *redact.Redactor
	byValue  bool
	// shortest is the length below which no text holds a secret.
	shortest int
}

func newSecretFinder(redactor *redact.Redactor) secretFinder {
	return secretFinder{redactor, redactor.Any(), redactor.Shortest()}
}

func (f secretFinder) holds(text []byte) bool {
	return f.byValue && len(text) >= f.shortest && f.redactor.Holds(string(text))
}

// inObject looks at a resource's values, whose own names are the schema's and no secret.
func (f secretFinder) inObject(object []byte, unknown, sensitive *mask) *mask {
	if !f.byValue && sensitive == nil {
		return nil
	}
	var fields map[string]*mask
	for name, value := range rawjson.Members(object) {
		if found := f.in(value, unknown.field(name), sensitive.field(name)); found != nil {
			put(&fields, string(name), found)
		}
	}
	if fields == nil {
		return nil
	}
	return &mask{fields: fields}
}

func (f secretFinder) in(v []byte, unknown, sensitive *mask) *mask {
	var secret bool
	switch {
	case rawjson.IsNull(v):
	case sensitive.isAll(), rawjson.IsObject(v) && f.hasSecretKey(v, unknown):
		secret = true
	case rawjson.IsObject(v):
		return f.inObject(v, unknown, sensitive)
	case rawjson.IsArray(v):
		var items map[int]*mask
		for i, element := range rawjson.Elements(v) {
			if found := f.in(element, unknown.item(i), sensitive.item(i)); found != nil {
				put(&items, i, found)
			}
		}
		if items != nil {
			return &mask{items: items}
		}
	case rawjson.IsString(v):
		secret = f.holds(rawjson.Text(v))
	default:
		secret = v[0] <= '9' && len(v) >= shortestNumber && f.holds(v)
	}
	if secret {
		return whole
	}
	return nil
}

// hasSecretKey finds a map that is a secret as a whole, since any path into it could spell the key.
func (f secretFinder) hasSecretKey(object []byte, unknown *mask) bool {
	if !f.byValue {
		return false
	}
	for name := range unknown.named() {
		if len(name) >= max(shortestKey, f.shortest) && f.redactor.Holds(name) {
			return true
		}
	}
	for name := range rawjson.Members(object) {
		if len(name) >= shortestKey && f.holds(name) {
			return true
		}
	}
	return false
}
