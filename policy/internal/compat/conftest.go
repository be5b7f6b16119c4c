package compat

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
	"github.com/open-policy-agent/opa/v1/types"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/policy/internal/source"
)

// conftestGroups makes one group of the selected packages, if they have rules.
func (lib *library) conftestGroups(config Config, diags *[]result.Diagnostic) []*group {
	for _, pattern := range config.Namespaces {
		if !slices.ContainsFunc(lib.files, func(f *source.File) bool { return matchesPackage(pattern, f) }) {
			*diags = append(*diags, result.Errorf(result.Position{}, "No such package",
				"--namespace %s matches no package. Choose from: %s.", pattern, strings.Join(packageNames(lib.files), ", ")))
		}
	}
	patterns := config.Namespaces
	if len(patterns) == 0 {
		patterns = config.DefaultNamespaces
	}
	if len(patterns) == 0 {
		patterns = []string{"main"}
	}
	roots := lib.where(func(f *source.File) bool {
		return lib.owner[f] == nil && !isNative(f) &&
			(config.AllNamespaces || slices.ContainsFunc(patterns, func(p string) bool { return matchesPackage(p, f) }))
	})
	checks := verdictChecks(roots, conftest)
	if len(checks) == 0 {
		return nil
	}
	for _, c := range checks {
		c.suffix = exceptionSuffix(c.ruleName())
	}
	helpers := lib.where(func(f *source.File) bool { return lib.owner[f] == nil || lib.owner[f] == hcp })
	if lib.sandbox.Data().Get(ast.StringTerm("conftest")) == nil {
		helpers = append(helpers, generated("(conftest's data)", planFileModule))
	}
	return []*group{{tool: conftest, files: source.Closure(roots, helpers), checks: checks}}
}

func matchesPackage(pattern string, f *source.File) bool {
	pattern = strings.TrimPrefix(pattern, "data.")
	matches, _ := path.Match(pattern, packageName(f))
	return matches || pattern == packageName(f)
}

func packageNames(files []*source.File) []string {
	var names []string
	for _, f := range files {
		names = append(names, packageName(f))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (c *check) exceptionRef() ast.Ref {
	return c.ref[:len(c.ref)-1].Copy().Append(ast.StringTerm("exception"))
}

// exceptionSuffix is the name by which an exception turns a rule off.
func exceptionSuffix(rule string) string {
	if !strings.Contains(rule, "_") {
		return ""
	}
	// conftest strips these in turn, so that deny_warn_x answers to "x".
	for _, prefix := range []string{"violation_", "deny_", "warn_"} {
		rule = strings.TrimPrefix(rule, prefix)
	}
	return rule
}

// isExcepted looks for the suffix in a collection of collections.
func isExcepted(exceptions ast.Value, suffix string) bool {
	return slices.ContainsFunc(elements(exceptions), func(names *ast.Term) bool {
		return slices.ContainsFunc(elements(names.Value), ast.StringTerm(suffix).Equal)
	})
}

// planFileModule supplies data.conftest.file. It differs from unit to unit and
// the base document cannot, so a built-in fetches it from the context.
const planFileModule = `package conftest.file
name := stackgate_plan_file()[0]
dir := stackgate_plan_file()[1]
`

type planFileKey struct{}

// withPlanFile names a saved plan as it is, and any other as plan.json in its target.
func withPlanFile(ctx context.Context, workDir, target string) context.Context {
	file := fspath.Abs(workDir, target)
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		file = filepath.Join(file, "plan.json")
	}
	return context.WithValue(ctx, planFileKey{}, file)
}

func planFileBuiltin() map[string]*topdown.Builtin {
	decl := &ast.Builtin{Name: "stackgate_plan_file", Decl: types.NewFunction(nil, types.NewArray(nil, types.S))}
	return map[string]*topdown.Builtin{decl.Name: {
		Decl: decl,
		Func: func(c topdown.BuiltinContext, _ []*ast.Term, iter func(*ast.Term) error) error {
			file := planFile(c.Context)
			return iter(ast.ArrayTerm(ast.StringTerm(filepath.Base(file)), ast.StringTerm(filepath.Dir(file))))
		},
	}}
}

func planFile(ctx context.Context) string {
	file, _ := ctx.Value(planFileKey{}).(string)
	return file
}
