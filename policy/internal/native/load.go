// Package native loads and runs the policies under package stackgate, each of
// which looks at one subject.
package native

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/policy/internal/input"
	"github.com/stackgate/stackgate/policy/internal/jsonast"
	"github.com/stackgate/stackgate/policy/internal/message"
	"github.com/stackgate/stackgate/policy/internal/reads"
	"github.com/stackgate/stackgate/policy/internal/sandbox"
	"github.com/stackgate/stackgate/policy/internal/source"
)

// The kinds of policy.
const (
	resourceKind   = "resource"
	providerKind   = "provider"
	moduleKind     = "module"
	deploymentKind = "deployment"
)

// Policy is one package stackgate.<kind>.<name>.
type Policy struct {
	result.Rule
	Kind string
	// Actions are those that a resource policy sees.
	Actions   []result.Action
	OnUnknown result.OnUnknown
	Builtin   bool
	At        result.Position
	// MissingData are errors if the policy is to run, though not in a test, which brings its own.
	MissingData []result.Diagnostic

	program *sandbox.Program
	// sets are deny and warn, as far as it has them, in that order.
	sets  []*messageSet
	reads []reads.Read
	shape *jsonast.Shape
	// types, unless it is nil, has every type for which one of its bodies can succeed.
	types  map[string]bool
	passes passes
	unset  []*unsetTest
	// label names it in a sentence.
	label string
	// stopped is set once it has passed a limit, after which it is not run again.
	stopped atomic.Pointer[sandbox.Stopped]
}

// messageSet is a policy's deny or warn.
type messageSet struct {
	name  string
	path  ast.Ref
	rules []*ast.Rule
	query *sandbox.Query
}

// OnlyWarns reports whether all of its findings are advisory whatever its level.
func (p *Policy) OnlyWarns() bool { return p.sets[0].name == "warn" }

func (p *Policy) levelOf(set *messageSet) result.Level {
	if set.name == "warn" {
		return result.Advisory
	}
	return p.Level
}

// Load compiles the native policies among files with the helpers that they use,
// and checks them for mistakes.
func Load(ctx context.Context, box *sandbox.Sandbox, files []*source.File, builtin bool) ([]*Policy, []result.Diagnostic) {
	diags := checkRoots(files)
	roots := slices.DeleteFunc(slices.Clone(files), func(f *source.File) bool { return !source.IsNative(f.Module) })
	if len(roots) == 0 {
		return nil, diags
	}
	program, problems := Compile(ctx, box, source.Closure(roots, files), false)
	if program == nil {
		return nil, append(diags, problems...)
	}
	l := loader{program: program, analyzer: reads.New(program.Compiler), diags: append(diags, problems...)}
	packages := byPackage(roots, program.Compiler)
	var policies []*Policy
	for _, pkg := range packages {
		if p := l.policy(pkg); p != nil {
			p.Builtin, p.unset = builtin, unsetTests(p, builtin)
			policies = append(policies, p)
		}
	}
	// Only now is it known which rules serve as helpers.
	for _, pkg := range packages {
		l.checkIdle(pkg)
		l.checkInherited(pkg)
	}
	l.checkDataRefs(policies)
	return policies, WithoutRepeats(l.diags)
}

// Compile compiles native policies so that a message which quotes an unset attribute still
// denies. mocked is for tests, whose inputs may lack any field.
func Compile(ctx context.Context, box *sandbox.Sandbox, files []*source.File, mocked bool) (*sandbox.Program, []result.Diagnostic) {
	program, problems := box.Compile(ctx, files, nil, func(modules map[string]*ast.Module) { message.Rewrite(modules, mocked) })
	if program != nil {
		return program, problems
	}
	// Errors must speak of what the author wrote.
	program, diags := box.Compile(ctx, files, nil)
	if program != nil {
		diags = append(diags, result.Warningf(result.Position{File: problems[0].File, Line: problems[0].Line}, "Policies may lose denials",
			"This rule's message could not be told from its conditions (%s), so any message that quotes an unset attribute passes. "+
				"Give the message's variables their values on lines of their own.", problems[0].Detail))
	}
	return program, diags
}

// regoPackage is the files of one package.
type regoPackage struct {
	path  ast.Ref
	files []*source.File
	// compiled has a module for each of the files.
	compiled []*ast.Module
}

func (p *regoPackage) name() string { return strings.TrimPrefix(p.path.String(), "data.") }

// kindAndName returns empty strings unless the package is named like a policy.
func (p *regoPackage) kindAndName() (kind, name string) {
	if len(p.path) != 4 || input.Kinds.Field(segment(p.path, 2)) == nil {
		return "", ""
	}
	return segment(p.path, 2), segment(p.path, 3)
}

func segment(path ast.Ref, i int) string {
	s, _ := path[i].Value.(ast.String)
	return string(s)
}

func ruleName(rule *ast.Rule) string { return rule.Head.Ref()[0].Value.String() }

func (p *regoPackage) rules(name string) []*ast.Rule {
	var rules []*ast.Rule
	for _, m := range p.compiled {
		for _, rule := range m.Rules {
			if ruleName(rule) == name {
				rules = append(rules, rule)
			}
		}
	}
	return rules
}

func byPackage(files []*source.File, compiler *ast.Compiler) []*regoPackage {
	var packages []*regoPackage
	byPath := map[string]*regoPackage{}
	for _, f := range files {
		path := f.Module.Package.Path
		pkg := byPath[path.String()]
		if pkg == nil {
			pkg = &regoPackage{path: path}
			byPath[path.String()] = pkg
			packages = append(packages, pkg)
		}
		pkg.files = append(pkg.files, f)
		pkg.compiled = append(pkg.compiled, compiler.Modules[f.Name])
	}
	return packages
}

type loader struct {
	program  *sandbox.Program
	analyzer *reads.Analyzer
	diags    []result.Diagnostic
}

func (l *loader) errorf(at *ast.Location, summary, detail string, args ...any) {
	l.diags = append(l.diags, result.Errorf(source.At(at), summary, detail, args...))
}

// policy returns nil if the package is not one.
func (l *loader) policy(pkg *regoPackage) *Policy {
	kind, name := pkg.kindAndName()
	if kind == "" {
		return nil
	}
	p := &Policy{Rule: result.Rule{Name: name, Level: result.Mandatory}, Kind: kind, program: l.program}
	for _, set := range []string{"deny", "warn"} {
		if rules := pkg.rules(set); len(rules) > 0 {
			path := pkg.path.Append(ast.InternedTerm(set))
			p.sets = append(p.sets, &messageSet{name: set, path: path, rules: rules, query: l.program.Query(path)})
		}
	}
	if len(p.sets) == 0 {
		return nil
	}
	p.At = source.At(p.sets[0].rules[0].Module.Package.Location)
	p.label = fmt.Sprintf("The policy %s (%s)", name, p.At.File)
	l.readMetadata(p, pkg)
	p.types = map[string]bool{}
	for _, set := range p.sets {
		l.checkShape(p, set)
		for _, rule := range set.rules {
			summary := l.analyzer.Rule(rule)
			p.reads = append(p.reads, summary.Reads...)
			p.addTypes(summary.Needs("type"))
			l.checkActions(p, rule, summary.Needs("action"))
		}
	}
	l.checkReads(p)
	p.shape, p.passes.shape = reads.Shape(p.reads), anonymous(p.reads)
	return p
}

// WithoutRepeats drops the diagnostics that a helper would give once for each of its users.
func WithoutRepeats(diags []result.Diagnostic) []result.Diagnostic {
	seen := map[result.Diagnostic]bool{}
	return slices.DeleteFunc(diags, func(d result.Diagnostic) bool {
		repeated := seen[d]
		seen[d] = true
		return repeated
	})
}

// Set is the policies of a run. It is safe for concurrent use.
type Set struct {
	// AllowTouched lets a finding on an updated resource be existing, if nothing that its rule read has changed.
	AllowTouched bool

	box      *sandbox.Sandbox
	policies []*Policy
	// routes holds a *route for each resource type that has been seen.
	routes sync.Map
}

// NewSet takes over the policies, which must not be changed afterwards.
func NewSet(box *sandbox.Sandbox, policies []*Policy) *Set {
	return &Set{box: box, policies: policies}
}

// Needs says which costly parts of the subjects a policy can read.
func (s *Set) Needs() (needs result.Needs) {
	for _, p := range s.policies {
		var resource *jsonast.Shape
		switch p.Kind {
		case resourceKind:
			resource = p.shape
		case deploymentKind:
			resource = p.shape.Field("resources").Element()
			needs.DataSources = needs.DataSources || p.shape.Field("data_sources") != nil
		}
		needs.Referrers = needs.Referrers || resource.Field("referrers") != nil
		needs.Secrets = needs.Secrets || resource.Field("secrets") != nil
	}
	return needs
}
