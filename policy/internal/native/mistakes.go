package native

import (
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/types"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/suggest"
	"github.com/stackgate/stackgate/policy/internal/input"
	"github.com/stackgate/stackgate/policy/internal/reads"
	"github.com/stackgate/stackgate/policy/internal/regotest"
	"github.com/stackgate/stackgate/policy/internal/source"
)

const (
	neverRuns  = "Policy would never run"
	wrongShape = "Policy has the wrong shape"
)

var verdictName = regexp.MustCompile(`^(?i:deny|denie[sd]|warn|violation)`)

func isMessageSet(rule *ast.Rule) bool { return ruleName(rule) == "deny" || ruleName(rule) == "warn" }

// checkRoots finds policies whose package misspells stackgate.
func checkRoots(files []*source.File) []result.Diagnostic {
	var diags []result.Diagnostic
	for _, f := range files {
		pkg := f.Module.Package
		if root := segment(pkg.Path, 1); root != "stackgate" && len(pkg.Path) == 4 &&
			suggest.Nearest(root, []string{"stackgate"}) != "" && slices.ContainsFunc(f.Module.Rules, isMessageSet) {
			diags = append(diags, result.Errorf(source.At(pkg.Location), neverRuns, "%v begins with %q. Did you mean \"stackgate\"?", pkg, root))
		}
	}
	return diags
}

// checkIdle finds rules that look like verdicts although nothing asks for them.
func (l *loader) checkIdle(pkg *regoPackage) {
	kind, _ := pkg.kindAndName()
	hasVerdict := len(pkg.rules("deny"))+len(pkg.rules("warn")) > 0
	// A helper that words a message may be reached only through its copy, which has its location.
	reached := map[*ast.Location]bool{}
	for _, m := range pkg.compiled {
		for _, rule := range m.Rules {
			reached[rule.Location] = reached[rule.Location] || l.analyzer.Reached(rule)
		}
	}
	used := false
	var idle []*ast.Rule
	for _, m := range pkg.compiled {
		for _, rule := range m.Rules {
			if reached[rule.Location] {
				used = true
			} else if len(rule.Head.Args) == 0 && !isData(rule) && !slices.ContainsFunc(m.Rules, regotest.IsTest) {
				idle = append(idle, rule)
			}
		}
	}
	for _, rule := range idle {
		name := ruleName(rule)
		looksLikeVerdict := verdictName.MatchString(name) || suggest.Nearest(name, []string{"deny", "warn"}) != "" && rule.Head.RuleKind() == ast.MultiValue
		switch {
		case kind == "" && looksLikeVerdict:
			l.misnamedPackage(pkg, rule)
			return
		case kind != "" && (looksLikeVerdict || !hasVerdict && !used):
			l.errorf(rule.Location, "Rule would never run", "Only deny and warn are results in %s, and no policy uses %s. "+
				"Write: deny contains \"what to do\" if { ... }", pkg.name(), name)
		}
	}
}

// isData reports whether a rule has no condition, such as denied_types := {...}.
func isData(rule *ast.Rule) bool {
	if rule.Head.Value == nil || rule.Head.HasDynamicRef() {
		return false
	}
	return !slices.ContainsFunc(rule.Body, func(x *ast.Expr) bool { return !x.Generated })
}

func (l *loader) misnamedPackage(pkg *regoPackage, rule *ast.Rule) {
	hint := "The kind is resource, provider, module or deployment."
	if len(pkg.path) > 2 && input.Kinds.Field(segment(pkg.path, 2)) == nil {
		hint = "There is no kind " + pkg.path[2].String() + ". " + suggest.Hint(segment(pkg.path, 2), input.Kinds.Names())
	}
	l.errorf(rule.Module.Package.Location, neverRuns, "%s has a rule %s, but a policy's package is stackgate.<kind>.<name>. %s", pkg.name(), ruleName(rule), hint)
}

// checkShape finds what the compiler can tell is not a set of messages.
func (l *loader) checkShape(p *Policy, set *messageSet) {
	for _, rule := range set.rules {
		if what := l.shapeOf(rule, set.path); what != "" {
			l.errorf(rule.Location, wrongShape, "In %s, %s %s. It must be a set of strings, or of objects with msg. "+
				"Write: %[2]s contains \"what to do\" if { ... }", p.Name, set.name, what)
		}
	}
}

func (l *loader) shapeOf(rule *ast.Rule, path ast.Ref) string {
	switch head := rule.Head; {
	case len(head.Args) > 0:
		return "is a function"
	case len(head.Ref()) > 1:
		return "is an object"
	case head.RuleKind() == ast.MultiValue:
		if !ast.IsConstant(head.Key.Value) {
			return ""
		}
		if _, err := readMessage(head.Key); err != nil {
			return "holds " + head.Key.String()
		}
		return ""
	}
	switch l.program.Compiler.TypeEnv.GetByRef(path).(type) {
	case types.Boolean:
		return "is a boolean"
	case types.String:
		return "is a string"
	case types.Number:
		return "is a number"
	case *types.Array:
		return "is an array"
	case *types.Object:
		return "is an object"
	}
	return ""
}

// checkActions finds a body that waits for an action that the policy never sees.
func (l *loader) checkActions(p *Policy, rule *ast.Rule, needed []string) {
	if p.Kind != resourceKind || len(needed) == 0 || !slices.Contains(input.Actions, needed[0]) {
		return
	}
	for _, action := range needed {
		if slices.Contains(input.Actions, action) && !slices.Contains(p.Actions, result.Action(action)) &&
			(len(needed) == 1 || slices.Equal(p.Actions, defaultActions)) {
			l.errorf(rule.Location, "Policy never sees this action", "This rule tests for the action %q, which %s does not ask for. "+
				"Above the package line, write:\n# METADATA\n# custom:\n#   actions: [%s]", action, p.Name, strings.Join(needed, ", "))
			return
		}
	}
}

// checkReads finds reads that could never give anything.
func (l *loader) checkReads(p *Policy) {
	for _, r := range p.reads {
		if r.At == nil {
			continue
		}
		field, ok := l.fieldAt(p, r)
		switch text, isText := r.Against.(ast.String); {
		case !ok:
		case r.Against == ast.Null{}:
			l.errorf(r.At, "Attribute compared with null", "%[1]v is never null, because what is not set is left out of the input. "+
				"Write \"not %[1]v\" to find that it is not set, or \"%[1]v\" alone to find that it is. "+
				"To tell false from not set, compare object.get(..., null) with null.", r.Path)
		case isText && field != nil && field.Enum != nil && !slices.Contains(field.Enum, string(text)):
			l.errorf(r.At, "No such "+field.Name, "%v is never %v. %s", r.Path, text, suggest.Hint(string(text), field.Enum))
		}
	}
}

// fieldAt returns what describes the end of a read, or nil if that may be anything.
func (l *loader) fieldAt(p *Policy, r reads.Read) (field *input.Field, ok bool) {
	field = input.Kinds.Field(p.Kind)
	for i, step := range r.Path {
		switch {
		case reads.IsEach(step) && field.Items != nil:
			field = field.Items
		case field.Types[0] == "object" && (field.Fields == nil || reads.IsEach(step)):
			return nil, true
		case field.Field(step) != nil:
			field = field.Field(step)
		default:
			// A helper that several kinds share may well read what only some of them have.
			if i == len(r.Path)-1 && (r.At.File == p.At.File || !anyKindHas(r.Path[0]) || i > 0) {
				l.errorf(r.At, "No such input field", "The input of a %s policy has no %v. %s", p.Kind, r.Path, fieldHint(field, r.Path))
			}
			return nil, false
		}
	}
	return field, true
}

func anyKindHas(name string) bool {
	return slices.ContainsFunc(input.Kinds.Fields, func(kind input.Field) bool { return kind.Field(name) != nil })
}

func fieldHint(parent *input.Field, path reads.Path) string {
	owner, name := path[:len(path)-1], path[len(path)-1]
	switch {
	case parent.Items != nil:
		return "Loop over the list: some x in " + owner.String()
	case parent.Fields == nil:
		return owner.String() + " is a " + parent.Types[0] + "."
	case parent.Field("after") != nil && (name == "change" || name == "values" || name == "resource_changes"):
		return "It is one resource, whose attributes are in " + owner.String() + ".after."
	}
	return suggest.Hint(name, parent.Names())
}
