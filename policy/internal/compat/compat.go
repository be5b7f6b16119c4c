// Package compat runs policies that were written for conftest, HCP Terraform,
// Spacelift and Scalr. Each sees the standard plan of one unit.
package compat

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/policy/internal/compat/configfile"
	"github.com/stackgate/stackgate/policy/internal/compat/reach"
	"github.com/stackgate/stackgate/policy/internal/jsonast"
	"github.com/stackgate/stackgate/policy/internal/reads"
	"github.com/stackgate/stackgate/policy/internal/sandbox"
	"github.com/stackgate/stackgate/policy/internal/source"
)

// Config is what Load needs.
type Config struct {
	// Folders hold every policy of the run. Packages under stackgate never run
	// here, but other policies may refer to them.
	Folders []source.Folder
	Sandbox *sandbox.Sandbox
	// Namespaces and AllNamespaces choose conftest's packages. The default is main.
	Namespaces    []string
	AllNamespaces bool
	// DefaultNamespaces take the place of main.
	DefaultNamespaces []string
	// Run holds a JSON object for each of "hcp", "spacelift" and "scalr". It is
	// laid over what is known about the run.
	Run     map[string]json.RawMessage
	Commit  string
	Now     time.Time
	WorkDir string
	// TrustDir is the copy of WorkDir that the folders come from, if there is one. Policies may read it too.
	TrustDir string
	// AllowTouched lets a finding on an updated resource be existing, if nothing that its rule read has changed.
	AllowTouched bool
}

// Set is the loaded policies. Evaluate is safe for concurrent use.
type Set struct {
	config Config
	groups []*group
	// shape is what any group reads of a plan.
	shape    *jsonast.Shape
	readable configfile.Files
}

// Rule describes a whole-plan rule.
type Rule struct {
	result.Rule
	At result.Position
}

// group is files that are compiled together, and the checks that run in them.
type group struct {
	tool   *tool
	files  []*source.File
	checks []*check

	program *sandbox.Program
	reach   *reach.Reach
	// shape is what the checks read of a plan.
	shape *jsonast.Shape
	// indexed is set if the input needs a reach.Index, with these sieves.
	indexed bool
	sieves  []*reach.Sieve
	// tracked is the program for previews, which is nil if it does not compile.
	tracked func() *sandbox.Program
}

// check is one document whose members are findings.
type check struct {
	Rule
	ref ast.Ref
	// family is the package, or the label in a manifest.
	family string
	// exceptions is conftest's exception rule, in which suffix turns this check off.
	exceptions *sandbox.Query
	suffix     string
	query      *sandbox.Query
	// shape is what it reads of a plan.
	shape *jsonast.Shape
}

// Load finds the policies of each tool and compiles them. The set is never
// nil, and is of no use if there are errors.
func Load(ctx context.Context, config Config) (*Set, []result.Diagnostic) {
	if config.Now.IsZero() {
		config.Now = time.Now()
	}
	lib, diags := newLibrary(config)
	groups := slices.Concat(lib.hcpGroups(), lib.scalrGroups(&diags), lib.spaceliftGroups(&diags))
	groups = append(groups, lib.conftestGroups(config, &diags)...)

	s := &Set{config: config, shape: &jsonast.Shape{}, readable: lib.readable}
	for _, g := range groups {
		diags = append(diags, g.compile(ctx, lib)...)
		if g.program != nil && len(g.checks) > 0 {
			s.groups = append(s.groups, g)
			s.shape.Merge(g.shape)
		}
	}
	if !result.HasErrors(diags) {
		diags = append(diags, s.idlePackages(lib)...)
		diags = append(diags, s.blindPackages(lib)...)
	}
	// This comes last: whatever analyses the rules must see their loops as they were written.
	for _, g := range s.groups {
		g.sieves, g.indexed = g.reach.IndexByType(reads.New(g.program.Compiler), g.tool.inputRef(resourceChanges))
	}
	return s, diags
}

// Rules lists the rules that will run. Spacelift's files share their rules' names.
func (s *Set) Rules() []Rule {
	var rules []Rule
	seen := map[string]bool{}
	for _, g := range s.groups {
		for _, c := range g.checks {
			if !seen[c.Name] {
				seen[c.Name] = true
				rules = append(rules, c.Rule)
			}
		}
	}
	return rules
}

// TurnOff removes the rules of that name. It must come before Evaluate.
func (s *Set) TurnOff(name string) {
	s.groups = slices.DeleteFunc(s.groups, func(g *group) bool {
		g.checks = slices.DeleteFunc(g.checks, func(c *check) bool { return c.Name == name })
		return len(g.checks) == 0
	})
}

func (g *group) compile(ctx context.Context, lib *library) []result.Diagnostic {
	program, diags := lib.sandbox.Compile(ctx, g.files, lib.builtins)
	if program == nil {
		return diags
	}
	g.program, g.tracked = program, sync.OnceValue(func() *sandbox.Program { return g.compileTracked(context.WithoutCancel(ctx), lib) })
	diags = append(diags, g.dropMisfits()...)

	var documents []ast.Ref
	g.shape = &jsonast.Shape{}
	analyzer := reads.New(program.Compiler)
	for _, c := range g.checks {
		c.query = program.Query(c.ref)
		own := []ast.Ref{c.ref}
		exceptions := c.exceptionRef()
		if g.tool == conftest && len(program.Compiler.GetRulesWithPrefix(exceptions)) > 0 {
			c.exceptions = program.Query(exceptions)
			own = append(own, exceptions)
		}
		c.shape, documents = g.tool.shapeOf(analyzer, program.Compiler, own), append(documents, own...)
		g.shape.Merge(c.shape)
	}
	g.reach = reach.Of(program.Compiler, documents...)
	return append(diags, g.missingData()...)
}
