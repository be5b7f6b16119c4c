package known

import (
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
)

const latestVersion = "2012-10-17"

// statementLists are a statement's lists, in the provider's order, with the arguments that give them.
var statementLists = [][2]string{{"Action", "actions"}, {"NotAction", "not_actions"}, {"Resource", "resources"}, {"NotResource", "not_resources"}}

var principalLists = [][2]string{{"Principal", "principals"}, {"NotPrincipal", "not_principals"}}

// awsPolicy is a document that is being merged.
type awsPolicy struct {
	version, id, statements *result.Partial
}

// awsDocument is the document of an aws_iam_policy_document: its sources, then
// its own statements, then its overrides. A later statement replaces one with the same Sid.
func (h *Holes) awsDocument(config *result.Partial) *result.Partial {
	all := awsPolicy{null, null, concat()}
	for _, source := range h.awsPolicies(field(config, "source_policy_documents")) {
		all.merge(source, 0) // the provider refuses a Sid that two sources have
	}
	own := withValues(asList(field(config, "statement")), func(m result.Member) *result.Partial { return eachOption(m.Value, h.awsStatement) })
	all.merge(awsPolicy{orDefault(field(config, "version"), latestVersion), asString(field(config, "policy_id")), own}, len(all.statements.Members))
	for _, override := range h.awsPolicies(field(config, "override_policy_documents")) {
		all.merge(override, len(all.statements.Members)+len(override.statements.Members))
	}
	document := &result.Partial{Kind: result.Map}
	putText(document, "Version", all.version)
	putText(document, "Id", all.id)
	if len(all.statements.Members) > 0 {
		put(document, "Statement", all.statements, mayBeEmpty(all.statements))
	}
	return document
}

// merge takes in a later document, whose statements can replace only the first so many.
func (a *awsPolicy) merge(later awsPolicy, replaceable int) {
	if IsSet(later.id) {
		a.id = later.id
	} else if !isBlank(later.id) {
		a.id = Anything(a.id, later.id)
	}
	was, wasKnown := stringOf(orDefault(a.version, ""))
	if is, known := stringOf(orDefault(later.version, "")); known && wasKnown {
		a.version = text(max(was, is))
	} else if was == latestVersion || is == latestVersion {
		a.version = OneOf(Anything(a.version, later.version), text(latestVersion), asKey(Anything()))
	} else {
		a.version = Anything(a.version, later.version)
	}
	list := a.statements
	list.Unordered, list.WaitsFor = list.Unordered || later.statements.Unordered, waitsOf(chooser(list), chooser(later.statements))
	for _, m := range later.statements.Members {
		if !a.replace(m, list.Members[:min(replaceable, len(list.Members))]) {
			list.Members = append(list.Members, m)
		}
	}
}

// replace puts a statement in the place of the one with its Sid, and doubts those that may have it.
func (a *awsPolicy) replace(m result.Member, earlier []result.Member) (replaced bool) {
	sid := field(m.Value, "Sid")
	for i, old := range earlier {
		switch other := field(old.Value, "Sid"); {
		case isBlank(sid) || isBlank(other) || differ(sid, other):
		case same(sid, other) && IsSet(sid) && !m.Repeats && !old.Repeats:
			earlier[i] = m
			return true
		default:
			earlier[i].Repeats, a.statements.Unordered = true, true
			a.statements.WaitsFor = waitsOf(chooser(a.statements), sid, other)
		}
	}
	return false
}

func (h *Holes) awsStatement(block *result.Partial) *result.Partial {
	if block.Kind != result.Map {
		return Anything(block)
	}
	statement := &result.Partial{Kind: result.Map}
	putText(statement, "Sid", asString(field(block, "sid")))
	put(statement, "Effect", orDefault(field(block, "effect"), "Allow"), false)
	for _, names := range statementLists {
		list := sorted(distinct(stringsOf(field(block, names[1]))), true)
		if strings.HasSuffix(names[0], "Resource") {
			list = h.withVariables(list)
		}
		if len(list.Members) > 0 {
			put(statement, names[0], oneOrMany(list, true), mayBeEmpty(list))
		}
	}
	for _, names := range principalLists {
		if blocks := asList(field(block, names[1])); len(blocks.Members) > 0 {
			put(statement, names[0], h.awsPrincipal(blocks), mayBeEmpty(blocks))
		}
	}
	if blocks := asList(field(block, "condition")); len(blocks.Members) > 0 {
		put(statement, "Condition", h.awsCondition(blocks), mayBeEmpty(blocks))
	}
	return statement
}

func fieldOf(name string) func(*result.Partial) *result.Partial {
	return func(block *result.Partial) *result.Partial { return field(block, name) }
}

func (h *Holes) awsPrincipal(blocks *result.Partial) *result.Partial {
	principal, star := &result.Partial{Kind: result.Map, WaitsFor: blocks.WaitsFor}, text("*")
	var mayBeAnyone, isAnyone bool
	for _, g := range groupBy(blocks, fieldOf("type")) {
		identifiers := g.gather(func(block *result.Partial) *result.Partial {
			return sorted(h.withVariables(distinct(stringsOf(field(block, "identifiers")))), true)
		})
		value := oneOrMany(identifiers, true)
		principal.Members = append(principal.Members, result.Member{Key: g.key, Value: value, Repeats: g.optional()})
		// One block, of the type * and for *, is written as that string.
		others := slices.ContainsFunc(blocks.Members, func(m result.Member) bool { return !m.Repeats && differ(field(m.Value, "type"), star) })
		mayBeAnyone = mayBeAnyone || !others && !differ(g.key, star) && !differ(value, star)
		isAnyone = len(blocks.Members) == 1 && same(g.key, star) && same(value, star)
	}
	switch {
	case isAnyone:
		return star
	case mayBeAnyone:
		return OneOf(Anything(principal), star, principal)
	default:
		return principal
	}
}

func (h *Holes) awsCondition(blocks *result.Partial) *result.Partial {
	condition := &result.Partial{Kind: result.Map, WaitsFor: blocks.WaitsFor}
	for _, test := range groupBy(blocks, fieldOf("test")) {
		variables := &result.Partial{Kind: result.Map, WaitsFor: blocks.WaitsFor}
		for _, g := range groupBy(&result.Partial{Members: test.members}, fieldOf("variable")) {
			values := g.gather(func(block *result.Partial) *result.Partial { return h.withVariables(stringsOf(field(block, "values"))) })
			variables.Members = append(variables.Members, result.Member{Key: g.key, Value: oneOrMany(values, values.Unordered), Repeats: g.optional()})
		}
		condition.Members = append(condition.Members, result.Member{Key: test.key, Value: variables, Repeats: test.optional()})
	}
	return condition
}

// withVariables turns &{ into ${, which is how these documents write a policy variable.
func (h *Holes) withVariables(list *result.Partial) *result.Partial {
	return withValues(list, func(m result.Member) *result.Partial { return h.replace(m.Value, "&{", text("${")) })
}

// awsPolicies reads the documents of a list of sources or overrides.
func (h *Holes) awsPolicies(texts *result.Partial) (policies []awsPolicy) {
	list := asList(texts)
	for _, m := range list.Members {
		options := []*result.Partial{m.Value}
		if m.Value.Kind == result.Choice {
			options = m.Value.Options
		}
		for _, option := range slices.DeleteFunc(slices.Clone(options), isBlank) {
			document := h.documentOf(option)
			read := awsPolicy{foldedField(document, "Version"), foldedField(document, "Id"), withValues(asList(foldedField(document, "Statement")),
				func(m result.Member) *result.Partial { return eachOption(m.Value, rereadStatement) })}
			// In an order that is not known, any of them may be replaced by any other.
			if m.Repeats || len(options) > 1 || list.Unordered && len(list.Members) > 1 {
				read.version, read.id = OneOf(nil, null, read.version), OneOf(nil, null, read.id)
				read.statements.Members, read.statements.Unordered = perhaps(read.statements.Members), true
				read.statements.WaitsFor = waitsOf(chooser(read.statements), chooser(list), chooser(m.Value))
			}
			policies = append(policies, read)
		}
	}
	return policies
}

// foldedField is a field in any letter case, as Go reads JSON.
func foldedField(p *result.Partial, name string) *result.Partial {
	for _, m := range p.Members {
		if m.Key == nil {
			break
		}
		if key, known := stringOf(m.Key); !known || key != name && strings.EqualFold(key, name) {
			if !known || !isNull(field(p, name)) {
				return Anything(p)
			}
			return field(p, key)
		}
	}
	return field(p, name)
}

// rereadStatement is a statement of another document, as the provider writes it again.
func rereadStatement(source *result.Partial) *result.Partial {
	if source.Kind != result.Map {
		return Anything(source)
	}
	statement := &result.Partial{Kind: result.Map}
	keep := func(name string, reread func(*result.Partial) *result.Partial) {
		value := foldedField(source, name)
		options := slices.DeleteFunc(append([]*result.Partial{value}, value.Options...), func(p *result.Partial) bool { return isNull(p) || p.Kind == result.Choice })
		if len(options) > 0 {
			rest := eachOption(OneOf(chooser(value), options...), reread)
			if rest.Kind != result.Map || len(rest.Members) > 0 {
				put(statement, name, rest, !differ(value, null) || rest.Kind == result.Anything || rest.Kind == result.Map && mayBeEmpty(rest))
			}
		}
	}
	putText(statement, "Sid", foldedField(source, "Sid"))
	putText(statement, "Effect", foldedField(source, "Effect"))
	for _, names := range statementLists {
		keep(names[0], func(p *result.Partial) *result.Partial { return p })
	}
	for _, names := range principalLists {
		keep(names[0], rereadPrincipal)
	}
	keep("Condition", rereadCondition)
	return statement
}

func rereadPrincipal(p *result.Partial) *result.Partial {
	switch {
	case p.Kind == result.Text || p.Kind == result.Primitive:
		return text("*") // whatever the string is
	case p.Kind != result.Map || !isNull(field(p, "*")):
		return Anything(p)
	}
	return withValues(p, func(m result.Member) *result.Partial {
		return eachOption(m.Value, func(identifiers *result.Partial) *result.Partial {
			if identifiers.Kind == result.List {
				return sorted(identifiers, true)
			}
			return identifiers
		})
	})
}

func rereadCondition(p *result.Partial) *result.Partial {
	doubtful := p.Kind != result.Map
	condition := withValues(p, func(test result.Member) *result.Partial {
		doubtful = doubtful || test.Value.Kind != result.Map || mayBeEmpty(test.Value)
		return withValues(test.Value, func(m result.Member) *result.Partial {
			return eachOption(m.Value, func(values *result.Partial) *result.Partial {
				if values.Kind == result.List {
					return oneOrMany(stringsOf(values), values.Unordered)
				}
				// Some versions of the provider drop a number.
				_, isString := stringOf(values)
				doubtful = doubtful || values.Kind == result.Anything || values.Kind == result.Primitive && !isString && !slices.Contains([]string{"true", "false"}, string(values.Value))
				return asString(values)
			})
		})
	})
	if doubtful {
		return Anything(p)
	}
	return condition
}
