package hclpolicy

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/ref"
	"github.com/stackgate/stackgate/internal/suggest"
)

// maxDepth bounds a chain of locals, each of which refers to the next.
const maxDepth = 1000

// expression is one with our own nodes in it.
type expression struct {
	hclsyntax.Expression
	uses uses
}

// uses is what an expression can read, also through locals.
type uses struct {
	// subject is any of attrs, prior_attrs and meta.
	subject, prior, meta bool
	// operation is set if it can read meta.operation.
	operation bool
	// lookups is any of getresources, getdatasource and gethttprequest.
	lookups, resources, dataSources bool
	// paths lead into attrs or prior_attrs, by their text.
	paths map[string]result.Path
	// mistakes are the invalid references that no try or can would catch.
	mistakes []*hcl.Diagnostic
}

func (u *uses) add(o uses, withMistakes bool) {
	u.subject, u.prior, u.meta = u.subject || o.subject, u.prior || o.prior, u.meta || o.meta
	u.operation = u.operation || o.operation
	u.lookups, u.resources, u.dataSources = u.lookups || o.lookups, u.resources || o.resources, u.dataSources || o.dataSources
	if u.paths == nil {
		u.paths = map[string]result.Path{}
	}
	maps.Copy(u.paths, o.paths)
	for _, mistake := range o.mistakes {
		if withMistakes && !slices.Contains(u.mistakes, mistake) {
			u.mistakes = append(u.mistakes, mistake)
		}
	}
}

// attribute is the start that all the paths share.
func (u *uses) attribute() string {
	if u.lookups {
		return ""
	}
	var shared result.Path
	for i, path := range slices.Collect(maps.Values(u.paths)) {
		if i == 0 {
			shared = path
		}
		for len(shared) > len(path) || !slices.Equal(shared, path[:len(shared)]) {
			shared = shared[:len(shared)-1]
		}
	}
	return pathText(shared)
}

// compiler resolves the names in one file.
type compiler struct {
	set   *Set
	file  *file
	diags hcl.Diagnostics
	depth int
}

func (c *compiler) report(diags hcl.Diagnostics) { c.diags = c.diags.Extend(diags) }

func (c *compiler) locals(locals map[string]*local) {
	for _, name := range slices.Sorted(maps.Keys(locals)) {
		c.local(locals[name])
	}
}

func (c *compiler) local(l *local) uses {
	switch {
	case l.compiled != nil:
		return l.compiled.uses
	case l.compiling:
		c.report(hclfile.Errorf(l.NameRange, "Cycle in locals", "local.%s needs its own value.", l.Name))
		return uses{}
	case c.depth == maxDepth:
		c.report(hclfile.Errorf(l.NameRange, "Locals are nested too deeply", "More than %d locals each refer to the next.", maxDepth))
		return uses{}
	}
	l.compiling = true
	c.depth++
	l.compiled = c.compile(l.Expr.(hclsyntax.Expression), l.policy, l)
	c.depth--
	return l.compiled.uses
}

// compile takes the policy and the local in which an expression stands. Either may be nil.
func (c *compiler) compile(written hclsyntax.Expression, p *Policy, within *local) *expression {
	// A for expression may name its variable input or meta.
	free := map[int]bool{}
	for _, traversal := range hclsyntax.Variables(written) {
		free[traversal.SourceRange().Start.Byte] = true
	}
	x := &expression{}
	var references []*reference
	var caught []hcl.Range
	x.Expression = hclfile.Rewrite(written, func(node hclsyntax.Expression) hclsyntax.Expression {
		switch node := node.(type) {
		case *hclsyntax.ScopeTraversalExpr:
			if free[node.Traversal.SourceRange().Start.Byte] {
				references = append(references, c.reference(node, p, within))
				return references[len(references)-1]
			}
		case *hclsyntax.FunctionCallExpr:
			if node.Name == tryName || node.Name == canName {
				caught = append(caught, node.Range())
			}
			return c.call(node, &x.uses)
		case *hclsyntax.BinaryOpExpr:
			return operator(node)
		case *hclsyntax.UnaryOpExpr:
			if node.Op == hclsyntax.OpLogicalNot {
				return negation{node}
			}
		case *hclsyntax.ConditionalExpr:
			return conditional{node}
		case *hclsyntax.ForExpr:
			findJoin(node)
			return loop{node}
		case *hclsyntax.TemplateExpr:
			return folded(node, node.Parts)
		case *hclsyntax.TupleConsExpr:
			return folded(node, node.Exprs)
		}
		return byPosition(node)
	})
	for _, r := range references {
		x.uses.add(c.usesOf(r), !slices.ContainsFunc(caught, func(call hcl.Range) bool { return call.ContainsOffset(r.SrcRange.Start.Byte) }))
	}
	return x
}

// folded evaluates a text or a list of literals once, and not for each subject.
func folded(node hclsyntax.Expression, parts []hclsyntax.Expression) hclsyntax.Expression {
	for _, part := range parts {
		if _, literal := part.(*hclsyntax.LiteralValueExpr); !literal {
			return node
		}
	}
	if value, diags := node.Value(nil); len(diags) == 0 {
		return &hclsyntax.LiteralValueExpr{Val: value, SrcRange: node.Range()}
	}
	return node
}

func (c *compiler) reference(node *hclsyntax.ScopeTraversalExpr, p *Policy, within *local) *reference {
	r := &reference{ScopeTraversalExpr: node}
	r.Ref, r.invalid = ref.InPolicy.Parse(node.Traversal)
	undeclared := func(names []string) hcl.Diagnostics {
		return hclfile.Errorf(node.SrcRange, "Invalid reference", "This file does not declare %s here. %s", r.Declaration, suggest.Hint(r.Name, names))
	}
	switch r.Kind {
	case ref.Input:
		if r.input = c.file.inputs[r.Name]; r.input == nil {
			r.invalid = undeclared(slices.Sorted(maps.Keys(c.file.inputs)))
		}
	case ref.Local:
		var inner map[string]*local
		if p != nil {
			inner = p.locals
		}
		// An inner local may be made from the outer one that it hides.
		if r.local = inner[r.Name]; r.local == nil || r.local == within && c.file.locals[r.Name] != nil {
			r.local = c.file.locals[r.Name]
		}
		if r.local == nil {
			r.invalid = undeclared(slices.Concat(slices.Sorted(maps.Keys(inner)), slices.Sorted(maps.Keys(c.file.locals))))
		}
	case ref.Attrs, ref.PriorAttrs:
		if names := ref.LeadingNames(r.Rest); len(names) > 0 {
			r.attribute = names[0]
		}
	}
	return r
}

func (c *compiler) usesOf(r *reference) uses {
	switch {
	case r.invalid != nil:
		mistake := *r.invalid[0]
		mistake.Severity = hcl.DiagWarning
		c.file.invalidReferences = append(c.file.invalidReferences, &mistake)
		return uses{mistakes: []*hcl.Diagnostic{&mistake}}
	case r.local != nil:
		return c.local(r.local)
	case r.input != nil:
		return uses{}
	case r.Kind == ref.Meta:
		names := ref.LeadingNames(r.Rest)
		return uses{subject: true, meta: true, operation: len(names) == 0 || names[0] == "operation"}
	}
	var path result.Path
	for i, name := range ref.Names(r.Rest) {
		if index, ok := r.Rest[i].(hcl.TraverseIndex); ok && index.Key.Type() == cty.Number {
			n, _ := index.Key.AsBigFloat().Int64()
			path = append(path, int(n))
		} else {
			path = append(path, name)
		}
	}
	return uses{subject: true, prior: r.Kind == ref.PriorAttrs, paths: map[string]result.Path{pathText(path): path}}
}

func (c *compiler) call(node *hclsyntax.FunctionCallExpr, u *uses) hclsyntax.Expression {
	name := node.Name
	arity, isLookup := lookupArguments[name]
	_, exists := c.set.functions[name]
	switch {
	case strings.HasPrefix(name, "plugin::"):
		c.report(hclfile.Errorf(node.NameRange, "Plugins cannot run",
			"%s would start a program that sees real secrets, and stackgate starts none. Use core functions, or write this policy in Rego.", name))
	case name == httpName && !c.set.config.HTTP:
		c.report(hclfile.Errorf(node.NameRange, name+" is closed to policies", "Policies see real secrets, so the network is closed to them. "+
			"Pass what this one needs as an input, or open it with http_send in the policy_access block of the settings."))
	case isLookup && (len(node.Args) < 1 || len(node.Args) > 2 || node.ExpandFinal):
		c.report(hclfile.Errorf(node.Range(), "Wrong arguments", "%s takes %s.", name, arity))
	case isLookup:
		u.add(uses{lookups: true, resources: name == resourcesName, dataSources: name == dataSourceName}, false)
		return &lookup{FunctionCallExpr: node}
	case !exists:
		names := slices.Concat(slices.Sorted(maps.Keys(c.set.functions)), slices.Sorted(maps.Keys(lookupArguments)))
		hint := suggest.Hint(name, names)
		if slices.Contains(names, "core::"+name) {
			hint = "Write core::" + name + "."
		}
		c.report(hclfile.Errorf(node.NameRange, "Unknown function", "Terraform policy has no function %s. %s", name, hint))
	case node.ExpandFinal || len(node.Args) == 0:
	case name == tryName || name == canName && len(node.Args) == 1:
		return attempt{node}
	default:
		return call{node}
	}
	return node
}
