package shadow

import (
	"bytes"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/ref"
)

// VariablesAsLocals rewrites a root module so that the given variables are locals with
// those values, since a root's variables cannot be unknown. It returns the contents
// of the files by their names in the directory. Every line keeps its number.
func VariablesAsLocals(module *config.Module, given map[string]cty.Value) map[string][]byte {
	m := &moduleEditor{byName: map[string]*editedFile{}}
	for _, file := range module.Files {
		m.byName[file.Name] = &editedFile{File: file}
	}
	for _, expr := range module.Expressions() {
		for _, r := range references(expr) {
			if _, moved := given[r.Name]; moved && r.Kind == ref.Variable {
				m.file(expr.Range()).replaceStart(r, "local."+Added+"_"+r.Name)
			}
		}
	}
	var locals bytes.Buffer
	for _, name := range slices.Sorted(maps.Keys(given)) {
		// The variable stays, with a value that nothing reads. Its rules would judge that value.
		for _, validation := range module.Variables[name].Blocks("validation") {
			for _, attr := range validation.Attributes() {
				m.file(attr.Range).keepLines(attr, map[string]string{"condition": "true ? true : var." + name + " == null"}[attr.Name])
			}
		}
		hide := func(secret cty.Value) string { return "sensitive(" + values.Literal(secret) + ")" }
		fmt.Fprintf(&locals, "locals {\n%s_%s = %s\n}\n", Added, name, values.Expression(given[name], hide))
	}
	var overrides bytes.Buffer
	for name := range given {
		fmt.Fprintf(&overrides, "variable %q {\ntype = any\ndefault = null\nnullable = true\n}\n", name)
	}
	contents := map[string][]byte{Added + ".tf": locals.Bytes(), Added + "_override.tf": overrides.Bytes()}
	for _, file := range m.byName {
		if len(file.edits) > 0 {
			contents[filepath.Base(file.Path)] = file.text(0, len(file.Bytes))
		}
	}
	return contents
}

// keepLines replaces an argument's value by an expression, or else by a text, that takes up as many lines.
func (f *editedFile) keepLines(attr *hcl.Attribute, expr string) {
	if expr == "" {
		expr = `"Not judged."`
	}
	breaks := bytes.Repeat([]byte("\n"), attr.Expr.Range().End.Line-attr.Expr.Range().Start.Line)
	f.setExpression(attr, "("+expr+string(breaks)+")")
}
