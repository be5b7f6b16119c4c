package terragrunt

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/funcs"
)

var terraformFunctions = sync.OnceValue(func() map[string]function.Function { return funcs.Table(funcs.Options{}) })

// selfContained reports whether a function gives the same in a copy of the files, and reaches nothing else.
func selfContained(name string) bool {
	if strings.HasPrefix(name, "path_relative_") || commands[name] != "" {
		return name != "get_terraform_cli_args"
	}
	_, terraform := terraformFunctions()[name]
	return terraform && !config.ReadsFile(name) && !slices.Contains([]string{"abspath", "pathexpand", "templatestring", "convert"}, name)
}

// Copy gives the unit's file and its includes, by path, in a form that Terragrunt can render anywhere.
// They have no hooks and no dependencies. An expression that would reach outside them is replaced by
// its value, as literal writes it, and one that is not known by a placeholder. Every line keeps its number.
func (u *Unit) Copy(literal func(cty.Value) string) map[string][]byte {
	files := map[string][]byte{}
	for _, s := range u.own.scopes() {
		c := &copier{scope: s, literal: literal}
		c.edit(s.body, rendered)
		slices.SortFunc(c.edits, func(a, b edit) int { return a.Start.Byte - b.Start.Byte })
		var out []byte
		done := 0
		for _, e := range c.edits {
			breaks := strings.Repeat("\n", bytes.Count(e.SliceBytes(s.file.Bytes), []byte("\n")))
			if e.text != "" {
				breaks = "(" + e.text + breaks + ")"
			}
			out, done = append(append(out, s.file.Bytes[done:e.Start.Byte]...), breaks...), e.End.Byte
		}
		files[nativeName(s.path)] = append(out, s.file.Bytes[done:]...)
	}
	return files
}

type copier struct {
	*scope
	literal func(cty.Value) string
	edits   []edit
}

// edit replaces a range by an expression, or by nothing.
type edit struct {
	hcl.Range
	text string
}

// edit keeps the named arguments and blocks of a body, or with no names, its arguments.
func (c *copier) edit(body *hclsyntax.Body, kept []string) {
	for name, attr := range body.Attributes {
		switch {
		case kept != nil && !slices.Contains(kept, name):
			c.edits = append(c.edits, edit{Range: attr.Range()})
		case name == "path" && slices.ContainsFunc(blocksOf(c.body, "include"), func(b *hclsyntax.Block) bool { return b.Body == body }):
			// An absolute path would lead out of the copy, to the file with its hooks and commands.
			path, _ := Text(c.value(attr.Expr))
			c.edits = append(c.edits, edit{attr.Expr.Range(), c.literal(cty.StringVal(fspath.Name(c.dir, nativeName(fspath.Abs(c.dir, path)))))})
		default:
			c.replace(attr.Expr, []string{name})
		}
	}
	for _, block := range body.Blocks {
		if slices.Contains(kept, block.Type) {
			c.edit(block.Body, nil)
		} else {
			c.edits = append(c.edits, edit{Range: block.Range()})
		}
	}
}

// replace leaves as much of an object to Terragrunt as it can.
func (c *copier) replace(expr hclsyntax.Expression, path []string) {
	if !c.foreign(expr) {
		return
	}
	object, ok := expr.(*hclsyntax.ObjectConsExpr)
	if ok && !slices.ContainsFunc(object.Items, func(item hclsyntax.ObjectConsItem) bool { return c.foreign(item.KeyExpr) }) {
		for _, item := range object.Items {
			key, _ := Text(c.value(item.KeyExpr))
			c.replace(item.ValueExpr, append(path, key))
		}
		return
	}
	v, _ := c.value(expr).UnmarkDeep()
	c.edits = append(c.edits, edit{expr.Range(), c.literal(withPlaceholders(v, path))})
}

// withPlaceholders replaces what is unknown in the value of an argument by something that Terragrunt takes there.
func withPlaceholders(v cty.Value, path []string) cty.Value {
	switch members := Members(v); {
	case v.IsWhollyKnown():
		return v
	case members != nil:
		for key, member := range members {
			members[key] = withPlaceholders(member, append(path, key))
		}
		return cty.ObjectVal(members)
	case path[0] == "inputs" && len(path) > 1:
		return null // a deep merge would refuse text beside a list
	case slices.Contains([]string{"inputs", "config", "encryption", "env_vars"}, path[len(path)-1]):
		return cty.EmptyObjectVal
	case slices.Contains([]string{"arguments", "required_var_files", "optional_var_files"}, path[0]):
		return cty.EmptyTupleVal
	case path[len(path)-1] == "disable":
		return cty.False
	}
	return empty
}

// foreign reports whether an expression needs anything that the copy lacks, or has a placeholder for.
func (c *copier) foreign(expr hclsyntax.Expression) bool {
	if slices.ContainsFunc(calls(expr), func(name string) bool { return !selfContained(name) }) {
		return true
	}
	return slices.ContainsFunc(expr.Variables(), func(traversal hcl.Traversal) bool {
		path := steps(traversal)
		return len(path) < 2 || path[0] != "local" || c.locals[path[1]] == nil || !c.local(path[1]).IsWhollyKnown()
	})
}
