package terragrunt

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/stackgate/stackgate/internal/hclfile"
)

// Written is an expression for the input's final value, in which the parts that the unit writes just so have their ranges.
// A part that others share has only its file, so that it is known to be in the code and no fix edits it. The rest has no range.
func (in Input) Written(v cty.Value) hclsyntax.Expression {
	plain := &hclsyntax.LiteralValueExpr{Val: v}
	if in.Expr == nil {
		return plain
	}
	origin := in.origin()
	// The offsets of a JSON file are those of its translation.
	editable := func(in Input) bool { return in.own && !hclfile.IsJSON(in.in.path) }
	if written, diags := origin.Expr.Value(nil); !diags.HasErrors() && sameJSON(written, v) {
		switch {
		case editable(origin):
			return origin.Expr
		case v.Type().IsPrimitiveType() && editable(in):
			// Others use the local too, so it is the reference that is this input's.
			plain.SrcRange = in.Expr.Range()
			return plain
		case v.Type().IsPrimitiveType():
			plain.SrcRange.Filename = origin.in.file.Name
			return plain
		}
	}
	members := Members(v)
	if members == nil {
		return plain
	}
	entries, parts := origin.in.entries(origin.Expr, origin.own), &hclsyntax.ObjectConsExpr{}
	if len(entries.Named) == 0 {
		return plain
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		key := &hclsyntax.LiteralValueExpr{Val: cty.StringVal(name)}
		parts.Items = append(parts.Items, hclsyntax.ObjectConsItem{KeyExpr: key, ValueExpr: entries.Named[name].Written(members[name])})
	}
	return parts
}

// At is where the input is written, if anywhere.
func (in Input) At() (at hcl.Range) {
	if in.Expr != nil {
		at = in.in.place(in.Expr.Range())
	}
	return at
}

func sameJSON(a, b cty.Value) bool {
	first, err := ctyjson.SimpleJSONValue{Value: a}.MarshalJSON()
	second, _ := ctyjson.SimpleJSONValue{Value: b}.MarshalJSON()
	return err == nil && slices.Equal(first, second)
}

// origin follows an input for as long as it only passes on a local or one of a stack's values.
func (in Input) origin() Input {
	for in.Expr != nil && !in.in.diags.HasErrors() {
		next := in.in.follow(in.Expr, in.own)
		if next.Expr == nil {
			break
		}
		in = next
	}
	return in
}

// follow takes one such step. The result has no Expr if there is none to take.
func (s *scope) follow(expr hclsyntax.Expression, own bool) (to Input) {
	reference, ok := expr.(*hclsyntax.ScopeTraversalExpr)
	if !ok {
		return to
	}
	path := steps(reference.Traversal)
	var rest []string
	switch {
	case len(path) < len(reference.Traversal):
	case path[0] == "values" && s.values != nil:
		to, rest = s.values.written, path[1:]
	case path[0] == "local" && len(path) > 1 && s.locals[path[1]] != nil:
		to, rest = Input{Expr: s.locals[path[1]].Expr, in: s, own: own && s.uses(path) == 1}, path[2:]
	}
	for _, name := range rest {
		if to.Expr != nil {
			to = to.in.entries(to.Expr, to.own).Named[name]
		}
	}
	return to
}

// uses counts the file's references to a path, to what holds it and to what it holds.
func (s *scope) uses(path []string) (count int) {
	if s.references == nil {
		_ = hclsyntax.VisitAll(s.body, func(node hclsyntax.Node) hcl.Diagnostics {
			if reference, ok := node.(*hclsyntax.ScopeTraversalExpr); ok {
				s.references = append(s.references, steps(reference.Traversal))
			}
			return nil
		})
	}
	for _, other := range s.references {
		if n := min(len(path), len(other)); slices.Equal(path[:n], other[:n]) {
			count++
		}
	}
	return count
}
