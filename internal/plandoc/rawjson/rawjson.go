// Package rawjson takes apart JSON that is known to be valid, without decoding
// or copying it. A value has no space around it, and nil is a missing value.
package rawjson

import (
	"bytes"
	"iter"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// IsObject reports whether the value is an object.
func IsObject(v []byte) bool { return len(v) > 0 && v[0] == '{' }

// IsArray reports whether the value is an array.
func IsArray(v []byte) bool { return len(v) > 0 && v[0] == '[' }

// IsString reports whether the value is a string.
func IsString(v []byte) bool { return len(v) > 0 && v[0] == '"' }

// IsNull reports whether the value is null or missing.
func IsNull(v []byte) bool { return len(v) == 0 || v[0] == 'n' }

// IsTrue reports whether the value is true.
func IsTrue(v []byte) bool { return len(v) > 0 && v[0] == 't' }

// Next returns the first position from i that holds no space, comma or colon.
func Next(src []byte, i int) int {
	for src[i] <= ' ' || src[i] == ',' || src[i] == ':' {
		i++
	}
	return i
}

// End returns the position after the value that starts at i.
func End(src []byte, i int) int {
	switch src[i] {
	case '"':
		return stringEnd(src, i)
	case '{', '[':
		return containerEnd(src, i)
	}
	for i < len(src) && src[i] > ' ' && src[i] != ',' && src[i] != '}' && src[i] != ']' {
		i++
	}
	return i
}

func stringEnd(src []byte, i int) int {
	for i++; src[i] != '"'; i++ {
		if src[i] == '\\' {
			i++
		}
	}
	return i + 1
}

func containerEnd(src []byte, i int) int {
	for depth := 0; ; i++ {
		switch src[i] {
		case '"':
			i = stringEnd(src, i) - 1
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
}

// Text returns the text of a string, and nil for any other value.
func Text(v []byte) []byte {
	if !IsString(v) {
		return nil
	}
	if bytes.IndexByte(v, '\\') < 0 {
		return v[1 : len(v)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, v) // a lone surrogate becomes U+FFFD
	return text
}

// Quote makes a string.
func Quote(text string) []byte {
	quoted, _ := jsontext.AppendQuote(nil, text) // what is not UTF-8 becomes U+FFFD
	return quoted
}

// Members yields the names and values of an object, and nothing for any other value.
func Members(v []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		if !IsObject(v) {
			return
		}
		for i := Next(v, 1); v[i] != '}'; {
			nameEnd := stringEnd(v, i)
			start := Next(v, nameEnd)
			end := End(v, start)
			if !yield(Text(v[i:nameEnd]), v[start:end:end]) {
				return
			}
			i = Next(v, end)
		}
	}
}

// Elements yields the elements of an array, and nothing for any other value.
func Elements(v []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		if !IsArray(v) {
			return
		}
		for i, n := Next(v, 1), 0; v[i] != ']'; n++ {
			end := End(v, i)
			if !yield(n, v[i:end:end]) {
				return
			}
			i = Next(v, end)
		}
	}
}

// List returns the elements of an array.
func List(v []byte) [][]byte {
	var list [][]byte
	for _, element := range Elements(v) {
		list = append(list, element)
	}
	return list
}

// Get follows names through nested objects.
func Get(v []byte, names ...string) []byte {
	if len(names) == 0 {
		return v
	}
	for name, value := range Members(v) {
		if string(name) == names[0] {
			return Get(value, names[1:]...)
		}
	}
	return nil
}

// Strings yields the text of every string within a value, apart from names.
func Strings(v []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for i := 0; i < len(v); i++ {
			if v[i] != '"' {
				continue
			}
			end := stringEnd(v, i)
			isName := bytes.HasPrefix(bytes.TrimLeft(v[end:], " \t\r\n"), []byte(":"))
			if !isName && !yield(Text(v[i:end])) {
				return
			}
			i = end - 1
		}
	}
}

// Object is an object taken apart, to be changed and put together again.
type Object map[string][]byte

// Split takes an object apart. Any other value gives an empty one.
func Split(v []byte) Object {
	o := Object{}
	for name, value := range Members(v) {
		o[string(name)] = value
	}
	return o
}

// Join writes the object with sorted names, leaving out missing values.
func (o Object) Join() []byte {
	out := []byte{'{'}
	for _, name := range slices.Sorted(maps.Keys(o)) {
		if o[name] == nil {
			continue
		}
		if len(out) > 1 {
			out = append(out, ',')
		}
		out = append(append(append(out, Quote(name)...), ':'), o[name]...)
	}
	return append(out, '}')
}

// Array writes an array. With no elements it is missing, as in Terraform's own output.
func Array(elements [][]byte) []byte {
	if len(elements) == 0 {
		return nil
	}
	return slices.Concat([]byte("["), bytes.Join(elements, []byte(",")), []byte("]"))
}
