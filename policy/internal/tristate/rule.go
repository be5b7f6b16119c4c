package tristate

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

// option is a value that a rule or function may have.
type option struct {
	value Value
	maybe *why
}

// ruleFacts evaluates the rules that share a place in the rule tree.
func (e *Evaluator) ruleFacts(rules []*ast.Rule) []fact {
	if len(rules) == 0 {
		return []fact{{in: objectKind}}
	}
	var facts []fact
	var complete []*ast.Rule
	for _, rule := range rules {
		ref := rule.Head.Ref()
		keys := ref[len(ref.GroundPrefix()):]
		switch {
		case len(rule.Head.Args) > 0 || slices.Contains(e.Without, rule):
		case len(keys) == 0 && rule.Head.RuleKind() == ast.SingleValue:
			complete = append(complete, rule)
		default:
			facts = e.partialFacts(facts, rule, keys)
		}
	}
	for _, o := range e.single(complete, nil) {
		facts = append(facts, fact{value: o.value, doubt: doubt{maybe: o.maybe}})
	}
	return facts
}

// partialFacts adds what a rule puts into a set or object, below the variable keys of its head.
func (e *Evaluator) partialFacts(facts []fact, rule *ast.Rule, keys []*ast.Term) []fact {
	in, leaf := anyKind, rule.Head.Value
	if rule.Head.RuleKind() == ast.MultiValue {
		in, leaf = setKind, rule.Head.Key
	}
	if len(keys) == 0 {
		facts = append(facts, fact{in: setKind})
	} else {
		facts = append(facts, fact{in: objectKind})
	}
	f := &frame{wording: e.wordingOf(rule)}
	e.body(f, rule.Body, doubt{}, func(d doubt) bool {
		return e.terms(f, append(slices.Clip(keys), leaf), nil, d, func(values []Value, d doubt) bool {
			facts = append(facts, fact{path: slices.Clone(values[:len(keys)]), in: in, value: values[len(keys)], doubt: d})
			return true
		})
	})
	return facts
}

// single evaluates the definitions of a complete rule, or of a function for these arguments.
func (e *Evaluator) single(rules []*ast.Rule, args []Value) []option {
	var options []option
	var fallback *ast.Rule
	defined := false
	for _, rule := range rules {
		switch {
		case rule.Default:
			fallback = rule
		case !defined || e.Exhaustive || !agree(rules):
			found, sure := e.chain(rule, args)
			options, defined = append(options, found...), defined || sure
		}
	}
	if !defined && fallback != nil {
		found, sure := e.chain(fallback, args)
		options, defined = append(options, otherwise(found, options)...), sure
	}
	return e.settle(options, defined)
}

// agree reports whether the definitions all give one constant, so that the first to succeed is enough.
func agree(rules []*ast.Rule) bool {
	var first *ast.Term
	for _, rule := range rules {
		if rule.Default {
			continue
		}
		if first == nil {
			first = rule.Head.Value
		}
		if rule.Else != nil || !ast.IsScalar(first.Value) || !first.Equal(rule.Head.Value) {
			return false
		}
	}
	return true
}

// chain evaluates one definition with its else branches, and reports whether it surely has a value.
func (e *Evaluator) chain(rule *ast.Rule, args []Value) (options []option, sure bool) {
	f := &frame{wording: e.wordingOf(rule)}
	e.arguments(f, rule.Head.Args, args, doubt{}, func(d doubt) bool {
		return e.body(f, rule.Body, d, func(d doubt) bool {
			return e.term(f, rule.Head.Value, d, func(v Value, d doubt) bool {
				options, sure = append(options, option{v, d.maybe}), sure || d.sure()
				return !sure || !ast.IsScalar(rule.Head.Value.Value)
			})
		})
	})
	if sure || rule.Else == nil {
		return options, sure
	}
	var later []option
	e.reachedUnless(doubts(options), func() bool {
		later, sure = e.chain(rule.Else, args)
		return true
	})
	return append(options, otherwise(later, options)...), sure
}

func (e *Evaluator) arguments(f *frame, params ast.Args, args []Value, d doubt, k next) bool {
	if len(params) == 0 {
		return k(d)
	}
	return e.match(f, params[0], args[0], d, func(d doubt) bool { return e.arguments(f, params[1:], args[1:], d, k) })
}

func doubts(options []option) *why {
	var w *why
	for _, o := range options {
		w = join(w, o.maybe)
	}
	return w
}

// otherwise makes options depend on none of the earlier ones being taken.
func otherwise(options, earlier []option) []option {
	w := doubts(earlier)
	for i := range options {
		options[i].maybe = join(options[i].maybe, w)
	}
	return options
}

// settle reduces options of which only one can be right. defined says that one surely is.
func (e *Evaluator) settle(options []option, defined bool) []option {
	if i := slices.IndexFunc(options, func(o option) bool { return o.maybe == nil }); i >= 0 {
		for _, o := range options {
			if !o.value.alike(options[i].value) && equal(o.value, options[i].value) == no {
				e.fail(o.maybe)
			}
		}
		return options[i : i+1]
	}
	var values []Value
	var merged []option
	for _, o := range options {
		if i := slices.IndexFunc(values, o.value.alike); i >= 0 {
			merged[i].maybe = join(merged[i].maybe, o.maybe)
		} else {
			values, merged = append(values, o.value), append(merged, o)
		}
	}
	if defined {
		return []option{{value: either(values, doubts(merged))}}
	}
	return merged
}
