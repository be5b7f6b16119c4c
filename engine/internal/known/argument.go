package known

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// Argument is a top-level argument of a resource, or its nested blocks of one type.
type Argument struct {
	ResourceType, Name string
	// Type is cty.NilType where there is no schema.
	Type cty.Type
	// Written is what the configuration gives it, and Planned its JSON in the plan, if it has any.
	Written *result.Partial
	Planned []byte
}

// keepsText matches the types whose providers store a string as it is given.
var keepsText = regexp.MustCompile(`^(terraform_data$|null_|local_|time_|random_)`)

// rewritten matches the arguments that providers are known to hash, trim, or put in another case or notation.
var rewritten = regexp.MustCompile(`^(user_data|custom_data|location|engine|protocol|ip_protocol|.*_base64|.*_window|.*(public|private)_key|.*_pem|certificate.*|.*ipv6.*)$`)

// lowerCased matches the types that put names in lower case, and drop a dot at their end.
var lowerCased = regexp.MustCompile(`^aws_(route53|acm|db_|rds_|docdb|neptune|redshift|elasticache|memorydb|dms_)`)

// At is what holds, after apply, of the part of an argument at a path that the plan calls unknown.
func (h *Holes) At(a Argument, path result.Path) *result.Partial {
	p, ty, planned := a.Written, a.Type, a.Planned
	name := a.Name
	for _, step := range path {
		if key, isKey := step.(string); isKey {
			if ty == cty.NilType || ty.IsObjectType() {
				name = key
			}
			p, ty, planned = field(onlyBlock(p), key), TypeWithin(ty, key), rawjson.Get(planned, key)
			continue
		}
		index, _ := step.(int)
		elements := rawjson.List(planned)
		planned = nil
		if index < len(elements) {
			planned = elements[index]
		}
		p, ty = element(p, ty, index, planned), TypeWithin(ty, "")
	}
	if ty != cty.NilType && ty.IsObjectType() {
		p = onlyBlock(p)
	}
	if ty == cty.NilType && p.Kind == result.Text && generatesIDs.MatchString(a.ResourceType) && Names(strings.TrimSuffix(name, "s")) {
		ty = cty.String // these providers take no id or name as a number
	}
	if p = conform(p, ty); keepsText.MatchString(a.ResourceType) && (ty == cty.DynamicPseudoType || len(path) > 0) {
		return p
	}
	return h.asStored(a.ResourceType, name, orFilledIn(p))
}

// TypeWithin is the type of an attribute, or of any element. It is cty.NilType if that is not known.
func TypeWithin(ty cty.Type, attribute string) cty.Type {
	switch {
	case ty == cty.NilType || ty == cty.DynamicPseudoType:
		return ty
	case ty.IsCollectionType():
		return ty.ElementType()
	case ty.IsObjectType() && ty.HasAttribute(attribute):
		return ty.AttributeType(attribute)
	default:
		return cty.NilType
	}
}

// onlyBlock takes off the list around a block that is planned as an object.
func onlyBlock(p *result.Partial) *result.Partial {
	if p.Kind == result.List && len(p.Members) == 1 && isPlain(p) {
		return p.Members[0].Value
	}
	return p
}

// element finds what an element of the plan was written as. A set is planned in an order of its own.
func element(p *result.Partial, ty cty.Type, index int, planned []byte) *result.Partial {
	return eachOption(p, func(p *result.Partial) *result.Partial {
		switch {
		case p.Kind == result.Map: // JSON syntax may write a single block without its list
			return p
		case p.Kind != result.List:
			return Anything(p)
		case ty != cty.NilType && !ty.IsSetType() && isPlain(p) && index < len(p.Members):
			return p.Members[index].Value
		case len(p.Members) > maxCompared:
			return Anything(p)
		}
		candidates := slices.DeleteFunc(valuesOf(p.Members), func(written *result.Partial) bool { return contradicts(written, planned) })
		return OneOf(Anything(candidates...), candidates...)
	})
}

// contradicts reports whether an object has a number or a bool other than the plan's. A provider may have rewritten a string.
func contradicts(written *result.Partial, planned []byte) bool {
	return written.Kind == result.Map && slices.ContainsFunc(written.Members, func(m result.Member) bool {
		key, _ := stringOf(m.Key)
		is := rawjson.Get(planned, key)
		return !m.Repeats && m.Value.Kind == result.Primitive && !isNull(m.Value) && !rawjson.IsString(m.Value.Value) &&
			is != nil && !rawjson.IsString(is) && string(is) != string(m.Value.Value)
	})
}

// asStored forgets what a provider may change of the strings in a value.
func (h *Holes) asStored(resourceType, name string, p *result.Partial) *result.Partial {
	return eachOption(p, func(p *result.Partial) *result.Partial {
		if len(p.Members) > 0 {
			return withValues(p, func(m result.Member) *result.Partial {
				if key, isKey := stringOf(orDefault(cmp.Or(m.Key, null), name)); isKey && name != "tags" {
					return h.asStored(resourceType, key, m.Value)
				}
				return h.asStored(resourceType, name, m.Value)
			})
		}
		if _, isString := stringOf(p); !isString && p.Kind != result.Text || keepsText.MatchString(resourceType) {
			return p
		}
		marked := h.marked(piecesOf(p))
		known := strings.Join(textsOf(p), "")
		switch document := h.documentOf(p); {
		case name == "container_definitions":
			return h.someJSON(containerDefinitions(document))
		case rewritten.MatchString(name), lowerCased.MatchString(resourceType) && name != "tags" && (known != strings.ToLower(known) || strings.HasSuffix(marked, ".")):
			return &result.Partial{Kind: result.Text, Pieces: []result.Piece{{Hole: &result.Hole{NotEmpty: IsSet(p), WaitsFor: waitsOf(p)}}}}
		case document.Kind == result.Map || document.Kind == result.List:
			return h.someJSON(document) // its spaces and the order of its keys may go
		case strings.HasPrefix(strings.TrimSpace(marked), "{") || strings.HasPrefix(strings.TrimSpace(marked), "["):
			return someText(true, Anything(p))
		default:
			return p
		}
	})
}

func textsOf(p *result.Partial) (texts []string) {
	for _, piece := range piecesOf(p) {
		texts = append(texts, piece.Text)
	}
	return texts
}

// AsPlanned drops the null members of maps, as a plan's objects do. It returns nil if the value itself may be null.
func AsPlanned(p *result.Partial) *result.Partial {
	if isNull(p) {
		return nil
	}
	if slices.ContainsFunc(p.Options, isNull) {
		return Anything(p)
	}
	return withoutNulls(p)
}

func withoutNulls(p *result.Partial) *result.Partial {
	return eachOption(p, func(p *result.Partial) *result.Partial {
		if len(p.Members) == 0 {
			return p
		}
		rest := withValues(p, func(m result.Member) *result.Partial { return withoutNulls(m.Value) })
		if p.Kind == result.Map {
			rest.Members = slices.DeleteFunc(rest.Members, func(m result.Member) bool { return isNull(m.Value) })
			for i, m := range rest.Members {
				rest.Members[i].Repeats = m.Repeats || !differ(m.Value, null)
				if m.Value.Kind == result.Choice {
					rest.Members[i].Value = OneOf(chooser(m.Value), slices.DeleteFunc(slices.Clone(m.Value.Options), isNull)...)
				}
			}
		}
		return rest
	})
}
