// Package message rewrites native policies so that a denial is not lost with its message.
//
// In Rego a message that quotes an attribute which is not set is undefined, and so is its
// rule. Here each such part becomes internal.or_unset([x | x = part]). That happens in the
// compiler, so checks, tests and explanations all run the same rule.
package message

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
	"github.com/open-policy-agent/opa/v1/types"
)

// Unset stands in a message for a part that is not set.
const Unset = "(unset)"

// OrUnset gives the first element of an array, or Unset if there is none.
var OrUnset = &ast.Builtin{Name: "internal.or_unset", Decl: types.NewFunction(types.Args(types.NewArray(nil, types.A)), types.A)}

// wrongVerb is what sprintf makes of Unset given to %d, or to %.2f, which also cuts it short.
var wrongVerb = regexp.MustCompile(`%!\w\(string=[ 0]*(\(unset\)|\((u|un|uns|unse|unset)?)? *\)`)

// Mend shows Unset as it is where sprintf wanted a number.
func Mend(text string) string { return wrongVerb.ReplaceAllLiteralString(text, Unset) }

func init() {
	ast.RegisterBuiltin(OrUnset)
	topdown.RegisterBuiltinFunc(OrUnset.Name, func(_ topdown.BuiltinContext, operands []*ast.Term, give func(*ast.Term) error) error {
		first := operands[0].Get(ast.InternedTerm(0))
		if first == nil {
			return give(ast.StringTerm(Unset))
		}
		if text, ok := first.Value.(ast.String); ok && strings.Contains(string(text), "%!") {
			first = ast.StringTerm(Mend(string(text)))
		}
		return give(first)
	})
}

// role is what a term or variable is to a message.
type role int

const (
	// line is a value on a line of its own, which may be meant as a test unless it makes text.
	line role = iota
	// part is quoted in a message, and whole is the message.
	part
	whole
	// members is a collection of messages.
	members
)

// copyPrefix begins the name of a helper's copy. The original may serve as a condition elsewhere.
const copyPrefix = "__wording"

// Words reports whether the value of a rule is a message or a part of one.
func Words(rule *ast.Rule) bool {
	name := rule.Head.Ref()[0].Value.String()
	return isVerdict(name) || strings.HasPrefix(name, copyPrefix)
}

func isVerdict(name string) bool { return name == "deny" || name == "warn" }

type rewriter struct {
	// mocked is set for tests, whose inputs may lack what every real one has.
	mocked bool
	// helpers holds the definitions by their path.
	helpers map[string][]*ast.Rule
	copies  map[use]ast.Ref
	// following lists the rules that attributes is inside, since recursion has not been refused yet.
	following []*ast.Rule
	names     int
}

// Rewrite changes the deny and warn rules of modules whose references have just been resolved.
func Rewrite(modules map[string]*ast.Module, mocked bool) {
	r := &rewriter{mocked: mocked, helpers: map[string][]*ast.Rule{}, copies: map[use]ast.Ref{}}
	var verdicts []*ast.Rule
	for _, name := range slices.Sorted(maps.Keys(modules)) {
		for _, rule := range modules[name].Rules {
			switch ref := rule.Head.Ref(); {
			case len(ref) == 1 && len(rule.Head.Args) == 0 && Words(rule):
				verdicts = append(verdicts, rule)
			case ref.IsGround():
				path := rule.Ref().String()
				r.helpers[path] = append(r.helpers[path], rule)
			}
		}
	}
	for _, rule := range verdicts {
		for link := rule; link != nil; link = link.Else {
			r.rule(link, members)
		}
	}
	r.mockCopies(modules)
}

// rule rewrites one definition, without its else.
func (r *rewriter) rule(rule *ast.Rule, as role) *scope {
	result := rule.Head.Value
	if rule.Head.RuleKind() == ast.MultiValue {
		result, as = rule.Head.Key, whole
	}
	if ast.IsConstant(result.Value) {
		return &scope{}
	}
	s := r.newScope(result, rule.Body, rule.Head.Args, nil)
	s.body(result, rule.Body, as)
	return s
}

func (r *rewriter) fresh(prefix string) *ast.Term {
	r.names++
	return ast.VarTerm(fmt.Sprintf("%s%d__", prefix, r.names))
}

// boxed is an array of a term's value, which is empty if it has none.
func (r *rewriter) boxed(t *ast.Term) *ast.Term {
	value := r.fresh("__part").SetLocation(t.Location)
	x := ast.Equality.Expr(value, ast.NewTerm(t.Value).SetLocation(t.Location)).SetLocation(t.Location)
	x.Generated = true
	return ast.ArrayComprehensionTerm(value, ast.NewBody(x)).SetLocation(t.Location)
}
