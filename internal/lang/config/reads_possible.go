package config

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// What may stand in the text of a path, beside its characters.
const (
	// someName is text that leads no higher than where it stands, such as a name that fileset found.
	someName = "\x01"
	// anyText is text of which nothing is known.
	anyText = "\x02"
	holes   = someName + anyText
	// fromPath comes before the value of path.module and its like.
	fromPath = "\x03"
)

// Joined texts are summarised once there would be more, or longer ones, than this.
const (
	maxTexts      = 256
	maxTextLength = 64 << 10
)

// possible is all that an expression may give, as far as paths go. Null gives nothing.
type possible []*option

// option is a text or a collection. A text also stands for a collection that holds it, at any depth.
type option struct {
	text string
	// members is nil for a text. The one at anyText stands for those whose keys are not written out.
	members map[string]func() possible
	// keys gives those keys. It is nil for a list or set.
	keys func() possible
	// open is set when it has further members, which are unknown.
	open bool
}

var unknown = texts(anyText)

func texts(all ...string) possible {
	p := make(possible, len(all))
	for i, text := range all {
		p[i] = &option{text: text}
	}
	return p
}

func (p possible) get() possible { return p }

func listOf(elements possible) possible { return mapOf(nil, elements) }

func mapOf(keys func() possible, elements possible) possible {
	return possible{{members: map[string]func() possible{anyText: elements.get}, keys: keys}}
}

func objectOf(members map[string]func() possible) possible { return possible{{members: members}} }

func (o *option) isList() bool { return o.members[anyText] != nil && o.keys == nil }

// lazily computes a value once. One that depends on itself is unknown.
func lazily(compute func() possible) func() possible {
	var value possible
	started := false
	return func() possible {
		if !started {
			started, value = true, unknown
			value = compute()
		}
		return value
	}
}

func constantOf(v cty.Value) possible {
	switch ty := v.Type(); {
	case !v.IsKnown():
		return unknown
	case v.IsNull():
		return nil
	case ty.IsPrimitiveType():
		text, _ := convert.Convert(v, cty.String)
		return texts(text.AsString())
	case ty.IsObjectType() || ty.IsMapType():
		members := map[string]func() possible{}
		for name, member := range v.AsValueMap() {
			members[name] = constantOf(member).get
		}
		return objectOf(members)
	}
	var elements possible
	for _, element := range v.AsValueSlice() {
		elements = append(elements, constantOf(element)...)
	}
	return listOf(elements)
}

// defaultsOf gives the defaults of a type's optional attributes, each in its place.
func defaultsOf(defaults *typeexpr.Defaults) (all possible) {
	if defaults == nil {
		return nil
	}
	if len(defaults.DefaultValues) > 0 {
		all = constantOf(cty.ObjectVal(defaults.DefaultValues))
	}
	for _, name := range slices.Sorted(maps.Keys(defaults.Children)) {
		if inner := defaultsOf(defaults.Children[name]); defaults.Type.IsObjectType() {
			all = append(all, objectOf(map[string]func() possible{name: inner.get})...)
		} else {
			all = append(all, mapOf(possible(nil).get, inner)...)
		}
	}
	return all
}

func (in Input) possible(variable *Variable) possible {
	v, diags := variable.ParseText(in.Text)
	if in.Attribute != nil {
		v, diags = in.Attribute.Expr.Value(nil)
	}
	if diags.HasErrors() {
		return unknown
	}
	return constantOf(v)
}

// each joins what is picked from every collection. A text stays as it is.
func (p possible) each(pick func(*option) possible) possible {
	var all possible
	for _, o := range p {
		if o.members == nil {
			all = append(all, o)
		} else {
			all = append(all, pick(o)...)
		}
	}
	return all.distinct()
}

func (p possible) distinct() possible {
	if len(p) < 2 {
		return p
	}
	var kept possible
	collections, seen := map[*option]bool{}, map[string]bool{}
	for _, o := range p {
		switch {
		case o.members == nil && !seen[o.text]:
			seen[o.text], kept = true, append(kept, o)
		case o.members != nil && !collections[o]:
			collections[o], kept = true, append(kept, o)
		}
	}
	return slices.Clip(kept)
}

// member picks by a key, which may have holes.
func (p possible) member(key string) possible {
	return p.each(func(o *option) (all possible) {
		names := []string{key, anyText}
		if strings.ContainsAny(key, holes+fromPath) {
			names = slices.Sorted(maps.Keys(o.members))
		}
		for _, name := range names {
			if member := o.members[name]; member != nil {
				all = append(all, member()...)
			}
		}
		if o.open && o.members[key] == nil {
			all = append(all, unknown...)
		}
		return all
	})
}

func (p possible) elements() possible { return p.member(anyText) }

func (p possible) index(keys possible) (all possible) {
	if len(keys) == 0 || len(keys) > maxTexts {
		return p.elements()
	}
	for _, key := range keys.texts() {
		all = append(all, p.member(key)...)
	}
	return all
}

// keys gives a set's elements too, as for_each does.
func (p possible) keys() possible {
	return p.each(func(o *option) possible {
		if o.isList() {
			return o.members[anyText]()
		}
		all := texts(slices.DeleteFunc(slices.Sorted(maps.Keys(o.members)), func(name string) bool { return name == anyText })...)
		if o.keys != nil {
			all = append(all, o.keys()...)
		}
		if o.open {
			all = append(all, unknown...)
		}
		return all
	})
}

// flatten replaces the chosen collections with their elements, at any depth.
func (p possible) flatten(chosen func(*option) bool) possible {
	var flat possible
	seen := map[*option]bool{}
	for queue := slices.Clip(p); len(queue) > 0; queue = queue[1:] {
		if o := queue[0]; o.members == nil || !chosen(o) {
			flat = append(flat, o)
		} else if !seen[o] {
			seen[o], queue = true, append(queue, possible{o}.elements()...)
		}
	}
	return flat.distinct()
}

func (p possible) texts() []string {
	var all []string
	for _, o := range p.flatten(func(*option) bool { return true }) {
		all = append(all, o.text)
	}
	return all
}

// concat joins one text of each part, in every way.
func concat(parts ...possible) possible {
	joined := []string{""}
	for _, part := range parts {
		ends := part.texts()
		if len(ends) == 0 || len(ends)*len(joined) > maxTexts || slices.ContainsFunc(ends, func(end string) bool { return len(joined[0])+len(end) > maxTextLength }) {
			ends = []string{rearranged(ends)}
		}
		var longer []string
		for _, start := range joined {
			for _, end := range ends {
				longer = append(longer, start+end)
			}
		}
		joined = longer
	}
	return texts(joined...)
}

// rearranged stands for any text that is made of pieces of these.
func rearranged(pieces []string) string {
	switch {
	case slices.ContainsFunc(pieces, climbs):
		return "../" + anyText
	case slices.ContainsFunc(pieces, func(piece string) bool { return strings.ContainsAny(piece, anyText+fromPath) }):
		return anyText
	}
	return someName
}

var upward = regexp.MustCompile(`(^|[/\\\x01-\x03])\.\.($|[/\\\x01-\x03])`)

func climbs(text string) bool { return strings.Contains(text, "..") && upward.MatchString(text) }

func looksLikePath(text string) bool {
	return strings.Contains(text, fromPath) || strings.HasPrefix(text, "./") || climbs(text)
}

func plain(text string) string { return strings.ReplaceAll(text, fromPath, "") }
