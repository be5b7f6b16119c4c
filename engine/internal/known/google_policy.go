package known

import (
	"slices"

	"github.com/stackgate/stackgate/engine/result"
)

// googlePolicy is the document of a google_iam_policy. Bindings with one role and one condition are merged.
func googlePolicy(config *result.Partial) *result.Partial {
	policy := &result.Partial{Kind: result.Map}
	putList(policy, "auditConfigs", inHashOrder(field(config, "audit_config"), func(block *result.Partial) *result.Partial {
		audit := &result.Partial{Kind: result.Map}
		putList(audit, "auditLogConfigs", inHashOrder(field(block, "audit_log_configs"), func(block *result.Partial) *result.Partial {
			log := &result.Partial{Kind: result.Map}
			exempted := distinct(stringsOf(field(block, "exempted_members")))
			exempted.Unordered = true
			putList(log, "exemptedMembers", exempted)
			putText(log, "logType", field(block, "log_type"))
			return log
		}))
		putText(audit, "service", field(block, "service"))
		return audit
	}))

	blocks := asList(field(config, "binding"))
	bindings := &result.Partial{Kind: result.List, WaitsFor: blocks.WaitsFor}
	for _, g := range groupBy(blocks, bindingKey) {
		binding, first := &result.Partial{Kind: result.Map}, g.members[0].Value
		if conditions := asList(field(first, "condition")); len(conditions.Members) > 0 {
			condition := &result.Partial{Kind: result.Map}
			for _, name := range []string{"description", "expression", "title"} {
				putText(condition, name, field(OneOf(chooser(conditions), valuesOf(conditions.Members)...), name))
			}
			put(binding, "condition", condition, mayBeEmpty(conditions))
		}
		members := g.gather(func(block *result.Partial) *result.Partial { return distinct(stringsOf(field(block, "members"))) })
		ordered := sorted(members, false)
		// Two blocks that are the same count once, and two that only share a member do not.
		ordered.Unordered = ordered.Unordered || len(distinct(members).Members) < len(members.Members)
		putList(binding, "members", ordered)
		putText(binding, "role", field(first, "role"))
		bindings.Members = append(bindings.Members, result.Member{Value: binding, Repeats: g.optional()})
		bindings.Unordered = bindings.Unordered || g.doubtful || g.key.Kind != result.Primitive
	}
	putList(policy, "bindings", bindings)
	return policy
}

// bindingKey orders bindings by role, and then by their conditions.
func bindingKey(block *result.Partial) *result.Partial {
	pieces := slices.Clone(piecesOf(field(block, "role")))
	for _, m := range asList(field(block, "condition")).Members {
		if m.Repeats {
			pieces = append(pieces, piecesOf(Anything())...)
			continue
		}
		for _, name := range []string{"expression", "title", "description"} {
			pieces = append(append(pieces, result.Piece{Text: "\x00"}), piecesOf(orDefault(field(m.Value, name), ""))...)
		}
	}
	return new(Holes).join(pieces...)
}

// inHashOrder converts a set of blocks, whose order comes from their hashes.
func inHashOrder(blocks *result.Partial, convert func(*result.Partial) *result.Partial) *result.Partial {
	list := withValues(asList(blocks), func(m result.Member) *result.Partial { return convert(m.Value) })
	list.Unordered = true
	return list
}

// putList adds a list, unless it is empty.
func putList(object *result.Partial, key string, list *result.Partial) {
	if len(list.Members) > 0 {
		put(object, key, list, mayBeEmpty(list))
	}
}
