package baseline

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// origin is where a resource's unknown values come from. A plan cannot tell two
// of them apart, so they are followed through locals, variables and outputs.
type origin struct {
	// text holds the tokens of every expression on the way, and the root variables and files that they read.
	text string
	// blocks are the resources at which the ways end, and those of replace_triggered_by.
	blocks []string
	// remote is set for a resource in a remote module, whose whole call stands in for it.
	remote bool
}

// origins finds them in one deployment at one commit.
type origins struct {
	top *scope
	// variables holds the root variables' values, as JSON.
	variables object
	found     map[string]*origin
}

func newOrigins(side Side, deployment string, variables result.Object) *origins {
	return &origins{top: topScope(side, deployment), variables: decode[object](variables), found: map[string]*origin{}}
}

// blockOf is a resource's address in its deployment, without keys.
func blockOf(r *result.Resource) string {
	return address.StripKeys(address.Join(r.Context.Component, r.Address))
}

func (o *origins) of(r *result.Resource) *origin {
	key := fmt.Sprint(blockOf(r), r.Unknown, r.IndexUnknown)
	if o.found[key] == nil {
		t := &tracer{origins: o, seen: map[string]bool{}}
		parsed, _ := address.Parse(blockOf(r))
		s := o.top.holding(parsed)
		t.resource(s, r)
		o.found[key] = &origin{text: t.text.String(), blocks: t.blocks, remote: s.remote()}
	}
	return o.found[key]
}

type tracer struct {
	*origins
	text   strings.Builder
	blocks []string
	seen   map[string]bool
}

func (t *tracer) resource(s *scope, r *result.Resource) {
	declared := s.module.Resources[r.Type+"."+r.Name]
	if declared == nil {
		if s.remote() && len(r.Unknown) > 0 {
			t.whole(s.parent, s.call)
		}
		return
	}
	for _, path := range r.Unknown {
		t.argument(s, declared.Block, declared.Block, path)
	}
	if r.IndexUnknown {
		t.repetition(s, declared.Block)
	}
	for _, lifecycle := range declared.Blocks("lifecycle") {
		if triggers := lifecycle.Attribute("replace_triggered_by"); triggers != nil {
			for _, reference := range triggers.Expr.Variables() {
				t.reference(s, nil, pathOf(reference), "")
			}
		}
	}
}

// argument follows a path into a block, which is owner or is nested in it.
func (t *tracer) argument(s *scope, owner, block *config.Block, path result.Path) {
	name, rest := cut(path)
	if name == "" {
		for _, expr := range block.Expressions() {
			t.expression(s, owner, expr, nil)
		}
		return
	}
	if attr := block.Attribute(name); attr != nil {
		t.expression(s, owner, attr.Expr, rest)
		return
	}
	// A plan may order nested blocks otherwise, so every one of the type counts.
	for _, nested := range block.Blocks(name) {
		if nested.Dynamic != nil {
			t.expression(s, owner, nested.Dynamic.ForEach, nil)
		}
		if next, after := cut(rest); next == "" {
			t.argument(s, owner, nested, after)
		} else {
			t.argument(s, owner, nested, rest)
		}
	}
}

func (t *tracer) whole(s *scope, block *config.Block) { t.argument(s, block, block, nil) }

func (t *tracer) repetition(s *scope, block *config.Block) {
	t.argument(s, block, block, result.Path{"count"})
	t.argument(s, block, block, result.Path{"for_each"})
}

// expression follows the part of a value that a path leads to, or else all of it.
func (t *tracer) expression(s *scope, owner *config.Block, expr hcl.Expression, path result.Path) {
	if items, diags := hcl.ExprMap(expr); !diags.HasErrors() && len(path) > 0 {
		if i := slices.IndexFunc(items, func(item hcl.KeyValuePair) bool { return keyOf(item.Key) == path[0] }); i >= 0 {
			t.expression(s, owner, items[i].Value, path[1:])
			return
		}
		if !slices.ContainsFunc(items, func(item hcl.KeyValuePair) bool { return keyOf(item.Key) == "" }) {
			return
		}
	}
	// A local that refers to a part of itself would lengthen the path for ever.
	const longestPath = 32
	if _, diags := hcl.AbsTraversalForExpr(expr); diags.HasErrors() || len(path) > longestPath {
		path = nil
	}
	key := fmt.Sprint(s.address, expr.Range(), path)
	if t.seen[key] {
		return
	}
	t.seen[key] = true
	written := tokens(s.source(expr))
	t.text.WriteString(written + "\n")
	t.files(s, expr)
	for _, reference := range expr.Variables() {
		t.reference(s, owner, append(pathOf(reference), path...), written)
	}
}

// reference follows one reference of the expression that is written so.
func (t *tracer) reference(s *scope, owner *config.Block, path result.Path, written string) {
	root, rest := cut(path)
	name, rest := cut(rest)
	switch kind := address.Kind(root); {
	case root == "local" && s.module.Locals[name] != nil:
		t.expression(s, nil, s.module.Locals[name].Expr, rest)
	case root == "var":
		t.variable(s, name, rest)
	case (root == "each" || root == "count") && owner != nil:
		if name == "value" {
			t.repetition(s, owner)
		}
	case kind == address.Module, kind == address.Component, kind == address.Stack:
		if inner := s.enter(kind, name); inner != nil {
			t.outputs(inner, rest, written)
		}
	case kind == address.Data:
		if label, _ := cut(rest); s.module.Resources["data."+name+"."+label] != nil {
			t.whole(s, s.module.Resources["data."+name+"."+label].Block)
		}
	case s.module.Resources[root+"."+name] != nil:
		t.blocks = append(t.blocks, address.Join(s.address, root+"."+name))
	}
}

func (t *tracer) variable(s *scope, name string, path result.Path) {
	if s == t.top {
		t.rootVariable(name, path)
	} else if declared := s.module.Variables[name]; declared != nil {
		t.defaults(s, declared.Block, path)
	}
	if s.call == nil {
		return
	}
	path = append(result.Path{name}, path...)
	if s.call.Type != "module" {
		path = append(result.Path{"inputs"}, path...)
	}
	t.argument(s.parent, s.call, s.call, path)
}

// outputs follows the output that a path names. After a computed key a reference
// has no more steps, so there it follows those whose names the expression has.
func (t *tracer) outputs(s *scope, path result.Path, written string) {
	if s.remote() {
		t.whole(s.parent, s.call)
		return
	}
	if s.call.Attribute("for_each") != nil || s.call.Attribute("count") != nil {
		_, path = cut(path)
	}
	name, rest := cut(path)
	names := []string{name}
	if s.module.Outputs[name] == nil {
		all := slices.Sorted(maps.Keys(s.module.Outputs))
		names, rest = slices.DeleteFunc(slices.Clone(all), func(name string) bool { return !strings.Contains(written, " "+name+" ") }), nil
		if len(names) == 0 {
			names = all
		}
	}
	for _, name := range names {
		t.argument(s, nil, s.module.Outputs[name], append(result.Path{"value"}, rest...))
	}
}

// cut takes the first step off a path. It is "" unless that is a name.
func cut(path result.Path) (string, result.Path) {
	if len(path) == 0 {
		return "", nil
	}
	name, _ := path[0].(string)
	return name, path[1:]
}

// pathOf has 0 for every key that is not text.
func pathOf(reference hcl.Traversal) result.Path {
	path := result.Path{reference.RootName()}
	for _, step := range reference[1:] {
		var key any = 0
		switch step := step.(type) {
		case hcl.TraverseAttr:
			key = step.Name
		case hcl.TraverseIndex:
			if step.Key.Type() == cty.String {
				key = step.Key.AsString()
			}
		}
		path = append(path, key)
	}
	return path
}

// keyOf is "" unless the expression is constant text.
func keyOf(expr hcl.Expression) string { return textOf(expr, &hcl.EvalContext{}) }

func textOf(expr hcl.Expression, ctx *hcl.EvalContext) string {
	value, diags := expr.Value(ctx)
	if diags.HasErrors() || value.Type() != cty.String || !value.IsKnown() || value.IsNull() {
		return ""
	}
	return value.AsString()
}
