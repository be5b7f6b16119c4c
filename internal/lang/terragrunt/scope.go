package terragrunt

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/suggest"
)

var (
	// rendered names the top-level blocks and arguments that Terragrunt is given.
	rendered = []string{"locals", "include", "terraform", "remote_state", "generate", "inputs"}
	// withheld names the others. They start programs, or say nothing of what a plan holds.
	withheld = []string{
		"dependency", "dependencies", "feature", "exclude", "errors", "catalog", "engine", "skip", "prevent_destroy", "download_dir",
		"iam_role", "iam_assume_role_duration", "iam_assume_role_session_name", "iam_web_identity_token",
		"terraform_binary", "terraform_version_constraint", "terragrunt_version_constraint",
		"retryable_errors", "retry_max_attempts", "retry_sleep_interval_sec",
	}
)

// scope evaluates one file's expressions, each when it is first needed.
type scope struct {
	*merged
	file *config.File
	body *hclsyntax.Body
	// path is where Terragrunt would find the file.
	path      string
	locals    map[string]*hclsyntax.Attribute
	functions map[string]function.Function
	known     map[hclsyntax.Expression]cty.Value
	entered   map[entriesKey]Inputs
	// references is set when it is first needed.
	references [][]string
}

// open returns nil if the file cannot be read.
func (m *merged) open(path string, at hcl.Range) *scope {
	actual := m.actual(path)
	m.unit.Reads = append(m.unit.Reads, actual)
	if m.outside(actual) {
		m.errorf(at, "File is outside the repository", "%s was not read. Move it into the repository.", m.Loader.Name(path))
		return nil
	}
	if !m.exists(path) {
		m.errorf(at, "File not found", "There is no %s. Correct the path.", m.Loader.Name(actual))
		return nil
	}
	files, diags := m.Loader.ReadDir(filepath.Dir(actual), func(name string) bool { return name == filepath.Base(actual) })
	if m.diags = m.diags.Extend(diags); diags.HasErrors() {
		return nil
	}
	if len(files) == 0 {
		m.errorf(at, "Cannot read file", "%s is a directory. Name a file in it.", m.Loader.Name(actual))
		return nil
	}
	file := files[0]
	if hclfile.IsJSON(path) {
		if file = m.toNative(file); file == nil {
			return nil
		}
	}
	s := &scope{
		merged: m, file: file, body: file.Body.(*hclsyntax.Body), path: path,
		locals: map[string]*hclsyntax.Attribute{}, known: map[hclsyntax.Expression]cty.Value{}, entered: map[entriesKey]Inputs{},
	}
	for _, block := range blocksOf(s.body, "locals") {
		maps.Copy(s.locals, block.Body.Attributes)
	}
	s.functions = s.table()
	return s
}

func (e *evaluation) errorf(at hcl.Range, summary, detail string, args ...any) {
	e.diags = e.diags.Extend(hclfile.Errorf(at, summary, detail, args...))
}

// checkNames refuses what is neither given to Terragrunt nor known to be safe to leave out.
func (s *scope) checkNames() {
	choices := slices.Concat(rendered, withheld)
	check := func(name string, at hcl.Range) {
		if !slices.Contains(choices, name) {
			s.errorf(at, "Unknown Terragrunt setting", "stackgate does not know what %q does. %s", name, suggest.Hint(name, choices))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.body.Attributes)) {
		check(name, s.body.Attributes[name].NameRange)
	}
	for _, block := range s.body.Blocks {
		check(block.Type, block.TypeRange)
	}
}

// value is unknown after an error.
func (s *scope) value(expr hclsyntax.Expression) cty.Value {
	v, begun := s.known[expr]
	if begun && v == cty.NilVal {
		s.errorf(expr.Range(), "Value refers to itself", "This expression needs its own value. Break the cycle.")
		return cty.DynamicVal
	}
	if begun {
		return v
	}
	s.known[expr] = cty.NilVal
	v, diags := expr.Value(s.context(expr))
	if s.diags = s.diags.Extend(diags); diags.HasErrors() {
		v = cty.DynamicVal
		s.unit.LacksValues = s.unit.LacksValues || s.values == nil && len(s.mounts) == 0 && blamesValues(expr, diags)
	}
	s.known[expr] = v
	return v
}

func blamesValues(expr hclsyntax.Expression, diags hcl.Diagnostics) bool {
	return slices.ContainsFunc(expr.Variables(), func(traversal hcl.Traversal) bool {
		return traversal.RootName() == "values" && diags[0].Subject != nil && traversal.SourceRange().ContainsOffset(diags[0].Subject.Start.Byte)
	})
}

// context holds only what the expression names, so that no more is evaluated than it needs.
func (s *scope) context(expr hclsyntax.Expression) *hcl.EvalContext {
	paths := map[string][][]string{}
	for _, traversal := range expr.Variables() {
		paths[traversal.RootName()] = append(paths[traversal.RootName()], steps(traversal)[1:])
	}
	ctx := &hcl.EvalContext{Functions: s.functions, Variables: map[string]cty.Value{}}
	for _, root := range slices.Sorted(maps.Keys(paths)) {
		switch root {
		case "local":
			ctx.Variables[root] = pick(paths[root], slices.Collect(maps.Keys(s.locals)), s.local)
		case "dependency":
			ctx.Variables[root] = pick(paths[root], s.labels(root), s.dependency)
		case "feature":
			ctx.Variables[root] = pick(paths[root], s.labels(root), s.feature)
		case "include":
			ctx.Variables[root] = s.exposed(paths[root])
		case "values":
			ctx.Variables[root] = s.stackValues(expr.Range())
		}
	}
	for _, name := range calls(expr) {
		if _, have := s.functions[name]; !have && (s.host.Real || slices.Contains(hostedNames, name)) {
			s.functions[name] = s.hosted(name)
		}
	}
	return ctx
}

func (s *scope) local(name string) cty.Value { return s.value(s.locals[name].Expr) }

// pick makes an object of the members that some path starts with. An empty path takes them all.
func pick(paths [][]string, names []string, member func(string) cty.Value) cty.Value {
	picked := map[string]cty.Value{}
	for _, name := range slices.Sorted(slices.Values(names)) {
		if len(below(paths, name)) > 0 {
			picked[name] = member(name)
		}
	}
	return cty.ObjectVal(picked)
}

// below returns the rest of the paths that lead into a member.
func below(paths [][]string, name string) (rest [][]string) {
	for _, path := range paths {
		if len(path) == 0 || path[0] == name {
			rest = append(rest, path[min(1, len(path)):])
		}
	}
	return rest
}

// steps lists the names with which a traversal begins.
func steps(traversal hcl.Traversal) []string {
	names := []string{traversal.RootName()}
	for _, step := range traversal[1:] {
		attr, named := step.(hcl.TraverseAttr)
		if !named {
			break
		}
		names = append(names, attr.Name)
	}
	return names
}

func calls(expr hclsyntax.Expression) (names []string) {
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok {
			names = append(names, call.Name)
		}
		return nil
	})
	return names
}

// object holds a body's arguments. It leaves out nested blocks, and so the hooks.
func (s *scope) object(body *hclsyntax.Body) cty.Value {
	members := map[string]cty.Value{}
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		members[name] = s.value(body.Attributes[name].Expr)
	}
	return cty.ObjectVal(members)
}

// section is the value of one top-level name of this file alone.
func (s *scope) section(name string) cty.Value {
	if attr := s.body.Attributes[name]; attr != nil {
		return s.value(attr.Expr)
	}
	members := map[string]cty.Value{}
	blocks := blocksOf(s.body, name)
	for _, block := range blocks {
		switch name {
		case "dependency":
			members[label(block)] = s.dependency(label(block))
		case "feature":
			members[label(block)] = s.feature(label(block))
		case "generate":
			members[label(block)] = s.generated(block.Body)
		default:
			maps.Copy(members, s.object(block.Body).AsValueMap())
		}
	}
	if len(blocks) == 0 {
		return null
	}
	return cty.ObjectVal(members)
}
