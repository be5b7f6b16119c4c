package planjson

import (
	"bytes"
	"slices"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// normaliser rewrites a value as a result.Object in one pass, and records the
// secrets in it. Numbers are copied as text, so they keep their digits.
type normaliser struct {
	secrets *result.Secrets
	// credential caches result.CredentialName, which is too slow to ask for each attribute.
	credential map[string]bool

	src, out []byte
	// members holds the members of each open object.
	members []member
	depth   int
	err     error
}

// member is the stretch of the output that holds a name, its value and a comma.
type member struct {
	name       []byte
	start, end int
}

// part says what is known about a value from what lies around it.
type part struct {
	unknown, sensitive *Mask
	// name is the attribute that holds the value, or the list that it is in.
	name []byte
	// credential is set when the value is named like a credential further out.
	credential bool
}

func newNormaliser(secrets *result.Secrets) *normaliser {
	return &normaliser{secrets: secrets, credential: map[string]bool{}}
}

// normalise returns bytes that last until the next call.
func (n *normaliser) normalise(v []byte, unknown, sensitive *Mask, credential bool) ([]byte, error) {
	n.src, n.out, n.err = v, n.out[:0], nil
	n.value(0, part{unknown: unknown, sensitive: sensitive, credential: credential})
	return n.out, n.err
}

// value writes the value that starts at i, and returns its end.
func (n *normaliser) value(i int, p part) int {
	if c := n.src[i]; c != '{' && c != '[' {
		end := rawjson.End(n.src, i)
		n.primitive(n.src[i:end], p)
		return end
	}
	if n.depth == MaxDepth {
		n.err = tooDeep()
		return rawjson.End(n.src, i)
	}
	n.depth++
	defer func() { n.depth-- }()
	if n.src[i] == '{' {
		return n.object(i, p)
	}
	return n.array(i, p)
}

func (n *normaliser) primitive(v []byte, p part) {
	switch c := v[0]; {
	case c == '"':
		if p.sensitive.All() || p.credential || n.isCredential(p.name) {
			n.secrets.Add(string(rawjson.Text(v)))
		}
		n.text(v)
		return
	case p.sensitive.All() && c <= '9':
		n.secrets.Add(string(v))
	}
	n.out = append(n.out, v...)
}

// text writes a string with the fewest escapes, so that equal strings are equal bytes.
func (n *normaliser) text(v []byte) {
	if bytes.IndexByte(v, '\\') >= 0 && (bytes.Contains(v, []byte(`\u`)) || bytes.Contains(v, []byte(`\/`))) {
		v = rawjson.Quote(string(rawjson.Text(v)))
	}
	n.out = append(n.out, v...)
}

func (n *normaliser) isCredential(name []byte) bool {
	is, ok := n.credential[string(name)]
	if !ok {
		is = result.CredentialName(string(name))
		n.credential[string(name)] = is
	}
	return is
}

func (n *normaliser) array(i int, p part) int {
	n.out = append(n.out, '[')
	index := 0
	for i = rawjson.Next(n.src, i+1); n.src[i] != ']'; i = rawjson.Next(n.src, i) {
		if item := (part{p.unknown.Item(index), p.sensitive.Item(index), p.name, p.credential}); item.unknown.All() {
			n.out, i = append(n.out, "null"...), rawjson.End(n.src, i)
		} else {
			i = n.value(i, item)
		}
		n.out = append(n.out, ',')
		index++
	}
	n.close(']')
	return i + 1
}

func (n *normaliser) object(i int, p part) int {
	n.out = append(n.out, '{')
	first, sorted := len(n.members), true
	for i = rawjson.Next(n.src, i+1); n.src[i] != '}'; i = rawjson.Next(n.src, i) {
		quoted := n.src[i:rawjson.End(n.src, i)]
		m := member{name: rawjson.Text(quoted), start: len(n.out)}
		i = rawjson.Next(n.src, i+len(quoted))
		if field := n.field(p, m.name); n.src[i] == 'n' || field.unknown.All() {
			i = rawjson.End(n.src, i)
		} else {
			n.text(quoted)
			n.out = append(n.out, ':')
			i = n.value(i, field)
			n.out = append(n.out, ',')
		}
		m.end = len(n.out)
		sorted = sorted && (len(n.members) == first || bytes.Compare(n.members[len(n.members)-1].name, m.name) < 0)
		n.members = append(n.members, m)
	}
	if !sorted {
		n.sort(n.members[first:])
	}
	n.members = n.members[:first]
	n.close('}')
	return i + 1
}

func (n *normaliser) field(p part, name []byte) part {
	field := part{name: name}
	if p.unknown.Any() {
		field.unknown = p.unknown.Field(string(name))
	}
	if p.sensitive.Any() {
		field.sensitive = p.sensitive.Field(string(name))
	}
	// The plan wraps a variable, output or argument in an object with one of these.
	switch string(name) {
	case "value", "default", "constant_value":
		field.credential = n.isCredential(p.name)
	}
	return field
}

func (n *normaliser) sort(members []member) {
	start := members[0].start
	written := bytes.Clone(n.out[start:])
	slices.SortFunc(members, func(a, b member) int { return bytes.Compare(a.name, b.name) })
	n.out = n.out[:start]
	for i, m := range members {
		if i > 0 && bytes.Equal(m.name, members[i-1].name) {
			n.err = duplicateKey(string(m.name))
		}
		n.out = append(n.out, written[m.start-start:m.end-start]...)
	}
}

func (n *normaliser) close(bracket byte) {
	n.out = append(bytes.TrimSuffix(n.out, []byte(",")), bracket)
}
