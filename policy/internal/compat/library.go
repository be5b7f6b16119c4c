package compat

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/policy/internal/compat/configfile"
	"github.com/stackgate/stackgate/policy/internal/sandbox"
	"github.com/stackgate/stackgate/policy/internal/source"
)

// library is all the files of a run, sorted out by the tool that they were written for.
type library struct {
	files     []*source.File
	manifests []*manifest
	// home is the nearest manifest in or above a file's folder.
	home map[*source.File]*manifest
	// owner is set for the policies of every tool but conftest, which takes what is left.
	owner map[*source.File]*tool

	sandbox  *sandbox.Sandbox
	readable configfile.Files
	builtins map[string]*topdown.Builtin
}

func newLibrary(config Config) (*library, []result.Diagnostic) {
	lib := &library{sandbox: config.Sandbox, home: map[*source.File]*manifest{}, owner: map[*source.File]*tool{}}
	readable := configfile.Files{Policies: map[string]string{}, Roots: []string{config.WorkDir}}
	if config.TrustDir != "" {
		readable.Roots = append(readable.Roots, config.TrustDir)
	}
	var diags []result.Diagnostic
	for _, folder := range config.Folders {
		readable.Roots = append(readable.Roots, folder.Path)
		manifests, problems := findManifests(folder)
		diags = append(diags, problems...)
		lib.manifests = append(lib.manifests, manifests...)
		for _, f := range folder.Files {
			if _, repeated := readable.Policies[f.Name]; repeated {
				continue
			}
			readable.Policies[f.Name] = f.Path
			lib.files = append(lib.files, f)
			lib.place(f, manifests)
		}
	}
	lib.readable, lib.builtins = readable, readable.Builtins()
	maps.Copy(lib.builtins, planFileBuiltin())
	return lib, diags
}

// place takes manifests with the outer ones first.
func (lib *library) place(f *source.File, manifests []*manifest) {
	for _, m := range manifests {
		if !m.holds(f) {
			continue
		}
		lib.home[f] = m
		if m.claims(f) {
			lib.owner[f] = m.tool
		}
	}
	if lib.owner[f] == nil && packageName(f) == "spacelift" {
		lib.owner[f] = spacelift
	}
}

// helpersOf lists the files that the roots, which stand under m, may draw on.
// Other files of the roots' packages are other policies, as is everything under another manifest.
func (lib *library) helpersOf(roots []*source.File, m *manifest) []*source.File {
	taken := map[string]bool{}
	for _, f := range roots {
		taken[packageName(f)] = true
	}
	return lib.where(func(f *source.File) bool {
		home := lib.home[f]
		return !taken[packageName(f)] && (home == nil || home == m || m != nil && m.holds(f))
	})
}

func (lib *library) where(wanted func(*source.File) bool) []*source.File {
	return slices.DeleteFunc(slices.Clone(lib.files), func(f *source.File) bool { return !wanted(f) })
}

// packageName is spelt as conftest's --namespace takes it.
func packageName(f *source.File) string {
	return strings.TrimPrefix(f.Module.Package.Path.String(), "data.")
}

func isNative(f *source.File) bool { return source.IsNative(f.Module) }

func ruleName(rule *ast.Rule) string { return rule.Head.Ref()[0].Value.String() }

// firstRule returns the first rule of a file that has the name, or nil.
func firstRule(f *source.File, name string) *ast.Rule {
	for _, rule := range f.Module.Rules {
		if ruleName(rule) == name {
			return rule
		}
	}
	return nil
}

// newCheck makes the check for a rule in a file, named <package>.<rule>.
func newCheck(f *source.File, rule *ast.Rule, t *tool) *check {
	name := ruleName(rule)
	c := &check{ref: f.Module.Package.Path.Append(ast.StringTerm(name)), family: packageName(f)}
	c.Name, c.Level, c.At = c.family+"."+name, result.Mandatory, source.At(rule.Location)
	c.Description = fmt.Sprintf("A %s policy. It sees the whole plan of each unit.", t.title)
	if strings.HasPrefix(name, "warn") {
		c.Level = result.Advisory
	}
	return c
}

// generated parses a module that this package wrote.
func generated(name, code string) *source.File {
	return &source.File{Name: name, Module: ast.MustParseModuleWithOpts(code, ast.ParserOptions{RegoVersion: ast.RegoV1})}
}

// stem is a file's path without .rego.
func stem(f *source.File) string { return strings.TrimSuffix(f.Path, filepath.Ext(f.Path)) }
