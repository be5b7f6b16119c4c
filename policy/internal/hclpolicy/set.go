// Package hclpolicy runs HashiCorp's Terraform policy language: .policy.hcl
// files on plans, and on the mocks of .policytest.hcl files.
//
// HCL evaluates the expressions. Some of their nodes are replaced by our own, which
// compute locals and attributes when they are first read, and keep an unknown from passing.
package hclpolicy

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/funcs"
	"github.com/stackgate/stackgate/policy/internal/sandbox"
	"github.com/stackgate/stackgate/policy/internal/source"
)

// Config is what Load and Test need.
type Config struct {
	// Files are the .policy.hcl and .policytest.hcl files.
	Files   []source.Dir
	Sandbox *sandbox.Sandbox
	// Inputs is a JSON object. It wins over TFPOLICY_INPUT_name in Env.
	Inputs json.RawMessage
	Env    []string
	// Run is what HCP Terraform would say of the run, as a JSON object.
	Run          json.RawMessage
	WorkDir      string
	Now          time.Time
	HTTP         bool
	AllowTouched bool
}

// Set is the loaded policies. Evaluate and Explain are safe for concurrent use.
type Set struct {
	// Policies may be changed until the first evaluation.
	Policies []*Policy

	config    Config
	functions map[string]function.Function
	// inputs has the value of each input block that has one.
	inputs map[*input]cty.Value
	// responses holds a func() (cty.Value, error) for each request, which makes it once.
	responses sync.Map
}

// Kind is what a policy looks at.
type Kind string

// The kinds.
const (
	Resource Kind = "resource"
	Provider Kind = "provider"
	Module   Kind = "module"
)

// Policy is a resource_policy, provider_policy or module_policy block.
type Policy struct {
	result.Rule
	Kind Kind
	// Pattern is its first label.
	Pattern   string
	OnUnknown result.OnUnknown
	At        result.Position

	// label tells it from others of its name.
	label      string
	file       *file
	locals     map[string]*local
	operations []result.Action
	// level is nil once Level holds for every subject. filter is nil if there is none.
	level, filter *expression
	enforces      []enforce
	// uses covers all of its expressions.
	uses uses
}

type enforce struct {
	condition *expression
	// message is nil if there is none.
	message *expression
	// attribute is the part of the subject that the condition is about, if there is one alone.
	attribute string
}

// Load reads the policy files. The set is of no use if there are errors.
func Load(config Config) (*Set, []result.Diagnostic) {
	s := newSet(config)
	var diags hcl.Diagnostics
	declared := map[string]bool{}
	for _, at := range config.Files {
		if !at.IsPolicyHCL() {
			continue
		}
		f, problems := s.read(at)
		problems = problems.Extend(f.invalidReferences)
		for _, name := range slices.Sorted(maps.Keys(f.inputs)) {
			declared[name] = true
			if _, set := s.inputs[f.inputs[name]]; !set && !problems.HasErrors() {
				problems = problems.Extend(f.inputs[name].missing())
			}
		}
		for i := 0; i < len(f.policies) && !problems.HasErrors(); i++ {
			problems = problems.Extend(s.settleLevel(f.policies[i]))
		}
		s.Policies, diags = append(s.Policies, f.policies...), diags.Extend(problems)
	}
	if len(s.Policies) == 0 || diags.HasErrors() {
		return s, hclfile.Diagnostics(diags)
	}
	return s, append(hclfile.Diagnostics(diags), s.idleInputs(declared)...)
}

func newSet(config Config) *Set {
	return &Set{config: config, functions: funcs.PolicyTable(config.Now), inputs: map[*input]cty.Value{}}
}

// settleLevel evaluates enforcement_level once, unless it depends on the subject or the plan.
func (s *Set) settleLevel(p *Policy) hcl.Diagnostics {
	if p.level == nil || p.level.uses.subject || p.level.uses.lookups {
		return nil
	}
	e := s.newEvaluator(nil, nil)
	defer e.close()
	level, diags := e.levelOf(p)
	p.Level, p.level = level, nil
	return diags
}

// SetLevel replaces the policy's own level.
func (p *Policy) SetLevel(level result.Level) {
	if level != "" {
		p.Level, p.level = level, nil
	}
}

// Actions lists those that a resource policy sees.
func (p *Policy) Actions() []result.Action {
	actions := slices.Clone(p.operations)
	if p.sees(result.Create) || p.sees(result.Delete) {
		actions = append(actions, result.Replace)
	}
	return actions
}

func (p *Policy) sees(operation result.Action) bool { return slices.Contains(p.operations, operation) }

// fits reports whether the first label matches a type or source. * matches any text.
func (p *Policy) fits(name string) bool {
	first, rest, wild := strings.Cut(p.Pattern, "*")
	if !wild || !strings.HasPrefix(name, first) {
		return name == p.Pattern
	}
	name = name[len(first):]
	for {
		part, more, wild := strings.Cut(rest, "*")
		if !wild {
			return strings.HasSuffix(name, part)
		}
		var found bool
		if _, name, found = strings.Cut(name, part); !found {
			return false
		}
		rest = more
	}
}

// Needs says which costly parts of the subjects the policies read. Only the
// standard plan has the nulls of a resource, and what its provider fills in later.
func (s *Set) Needs() (needs result.Needs) {
	for _, p := range s.Policies {
		needs.Document = cmp.Or(needs.Document, p.Kind == Resource, p.uses.lookups)
		needs.Referrers, needs.DataSources = needs.Referrers || p.uses.resources, needs.DataSources || p.uses.dataSources
	}
	return needs
}
