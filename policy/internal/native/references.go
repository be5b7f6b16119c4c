package native

import (
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/suggest"
	"github.com/stackgate/stackgate/policy/internal/source"
)

// checkDataRefs finds references to data that lead to neither a rule nor a
// value. To OPA they are merely undefined, so a forgotten --data would pass everything.
func (l *loader) checkDataRefs(policies []*Policy) {
	var rules []*ast.Rule
	var supplied []ast.Ref
	modules := l.program.Compiler.Modules
	for _, name := range slices.Sorted(maps.Keys(modules)) {
		for _, rule := range modules[name].Rules {
			if l.analyzer.Reached(rule) {
				rules = append(rules, rule)
				ast.WalkWiths(rule, func(with *ast.With) bool {
					if target, ok := with.Target.Value.(ast.Ref); ok {
						supplied = append(supplied, target)
					}
					return false
				})
			}
		}
	}
	missing := map[*ast.Rule][]result.Diagnostic{}
	for _, rule := range rules {
		ast.WalkTerms(rule, func(t *ast.Term) bool {
			ref, _ := t.Value.(ast.Ref)
			if ref = l.unaliased(rule, ref); !ref.HasPrefix(ast.DefaultRootRef) {
				return false
			}
			ref = ref.ConstantPrefix()
			if slices.ContainsFunc(supplied, func(s ast.Ref) bool { return ref.HasPrefix(s) || s.HasPrefix(ref) }) {
				return false
			}
			if absent := l.checkDataRef(ref, t.Location); absent != nil && !l.hasFallback(rule, t) {
				missing[rule] = append(missing[rule], result.Errorf(source.At(t.Location), "Policy reads data that is not there",
					"No rule or data file defines %v, so this would check nothing. Check the name, and pass data files with --data. "+
						"If it is optional, give it a rule with a default: default value := ...; value := %v", absent, ref))
			}
			return false
		})
	}
	for i := 0; i < len(policies) && len(missing) > 0; i++ {
		used := l.usedBy(policies[i])
		for _, rule := range rules {
			if used[rule] {
				policies[i].MissingData = append(policies[i].MissingData, missing[rule]...)
			}
		}
	}
}

func (l *loader) usedBy(p *Policy) map[*ast.Rule]bool {
	used := map[*ast.Rule]bool{}
	var visit func(*ast.Rule)
	visit = func(rule *ast.Rule) {
		for ; rule != nil && !used[rule]; rule = rule.Else {
			used[rule] = true
			for helper := range l.program.Compiler.Graph.Dependencies(rule) {
				visit(helper.(*ast.Rule))
			}
		}
	}
	for _, set := range p.sets {
		for _, rule := range set.rules {
			visit(rule)
		}
	}
	return used
}

// assigned returns the reference that a body gives to one of its declared variables, if it does.
func assigned(body ast.Body, variable *ast.Term) *ast.Term {
	if name, ok := variable.Value.(ast.Var); ok && name.IsGenerated() {
		for _, x := range body {
			if x.IsEquality() && !x.Negated && x.Operand(0).Equal(variable) {
				if _, isRef := x.Operand(1).Value.(ast.Ref); isRef {
					return x.Operand(1)
				}
			}
		}
	}
	return nil
}

// unaliased follows a reference through a variable or rule that only names another, as limits := data.limits does.
func (l *loader) unaliased(rule *ast.Rule, ref ast.Ref) ast.Ref {
	if len(ref) == 0 {
		return nil
	}
	if target := assigned(rule.Body, ref[0]); target != nil {
		return l.unaliased(rule, target.Value.(ast.Ref).Concat(ref[1:]))
	}
	if !ref.HasPrefix(ast.DefaultRootRef) {
		return ref
	}
	rules := l.program.Compiler.GetRulesForVirtualDocument(ref.ConstantPrefix())
	if len(rules) == 1 && rules[0].Else == nil && rules[0].Head.Value != nil && rules[0].Ref().IsGround() && len(ref) > len(rules[0].Ref()) {
		if target := assigned(rules[0].Body, rules[0].Head.Value); target != nil {
			return l.unaliased(rules[0], target.Value.(ast.Ref).Concat(ref[len(rules[0].Ref()):]))
		}
	}
	return ref
}

// hasFallback reports whether a term is the value of a rule that has a default or an else, and so is optional.
func (l *loader) hasFallback(rule *ast.Rule, t *ast.Term) bool {
	hasDefault := slices.ContainsFunc(l.program.Compiler.GetRulesExact(rule.Ref().GroundPrefix()), func(r *ast.Rule) bool { return r.Default })
	for link := rule; link != nil && link.Head.Value != nil; link = link.Else {
		if value := assigned(link.Body, link.Head.Value); value != nil && value.Equal(t) && (hasDefault || link.Else != nil) {
			return true
		}
	}
	return false
}

// checkDataRef returns the beginning of a reference that leads nowhere, unless it reports that as a misspelt rule.
func (l *loader) checkDataRef(ref ast.Ref, at *ast.Location) ast.Ref {
	node, value := l.program.Compiler.RuleTree.Child(ref[0].Value), ast.NewTerm(l.program.Data())
	for i := 1; i < len(ref) && (node == nil || len(node.Values) == 0); i++ {
		parent := node
		if node != nil {
			node = node.Child(ref[i].Value)
		}
		if value != nil {
			value = value.Get(ref[i])
		}
		if node != nil || value != nil {
			continue
		}
		// At the top, a name is as likely to be data as a package.
		if nearest := suggest.Nearest(segment(ref, i), childNames(parent)); nearest != "" && i > 1 {
			l.errorf(at, "No such rule", "%v has nothing named %v. Did you mean %q?", ref[:i], ref[i], nearest)
			return nil
		}
		return ref[:i+1]
	}
	return nil
}

func childNames(node *ast.TreeNode) []string {
	var names []string
	if node != nil {
		for key := range node.Children {
			if name, ok := key.(ast.String); ok {
				names = append(names, string(name))
			}
		}
	}
	return names
}
