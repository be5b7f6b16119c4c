package hclpolicy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/policy/internal/regotest"
	"github.com/stackgate/stackgate/policy/internal/sandbox"
	"github.com/stackgate/stackgate/policy/internal/source"
)

// ErrSkipped is the result of a mock that is no test of its own.
var ErrSkipped = errors.New("skipped")

// Test is a resource, provider or module mock.
type Test struct {
	// Package is the name of its file without the extension, and Name is KIND.TYPE.name.
	Package, Name string
	At            result.Position
	// Run returns nil if it holds, ErrSkipped, a regotest.Failure, or else what went wrong.
	Run func(context.Context) error
}

// tester holds the policy files that tests have named, by path.
type tester struct {
	*Set
	files map[string]*file
	diags hcl.Diagnostics
}

// Tests reads the policies and their mocks. An input needs no value until a mock reads it.
func Tests(config Config) (tests []Test, _ []result.Diagnostic) {
	r := &tester{Set: newSet(config), files: map[string]*file{}}
	all := r.load(config.Files)
	functions := mockFunctions(r.functions)
	for _, at := range config.Files {
		if !at.IsPolicyTest() {
			continue
		}
		t, diags := readTestFile(at, functions)
		if r.diags = r.diags.Extend(diags); diags.HasErrors() {
			continue
		}
		targets := r.targets(t, all)
		for _, m := range t.mocks {
			if m.Type != "data" {
				name, _, _ := strings.Cut(filepath.Base(at.Path), ".policytest.")
				tests = append(tests, Test{name, m.Type + "." + strings.Join(m.Labels, "."), hclfile.Position(m.DefRange), func(ctx context.Context) error {
					return r.config.Sandbox.Watch(ctx, 0, func(w *sandbox.Watch) error { return r.run(w, t, m, targets) })
				}})
			}
		}
	}
	return tests, hclfile.Diagnostics(r.diags)
}

func (r *tester) load(files []source.Dir) (loaded []*file) {
	for _, at := range files {
		if at.IsPolicyHCL() && r.files[at.Path] == nil {
			f, diags := r.read(at)
			// A mock that reaches one ends in an error, and the other files' tests still run.
			for _, mistake := range f.invalidReferences {
				mistake.Severity = hcl.DiagWarning
			}
			for _, p := range f.policies {
				if !diags.HasErrors() && r.hasEveryInput(f) {
					diags = diags.Extend(r.settleLevel(p))
				}
			}
			r.files[at.Path], r.diags = f, slices.Concat(r.diags, diags, f.invalidReferences)
		}
		if at.IsPolicyHCL() {
			loaded = append(loaded, r.files[at.Path])
		}
	}
	return loaded
}

func (r *tester) hasEveryInput(f *file) bool {
	return !slices.ContainsFunc(slices.Collect(maps.Values(f.inputs)), func(in *input) bool { return !isSet(r.inputs[in]) })
}

// targets finds the files that a test names. They need not lie in the folder that is tested.
func (r *tester) targets(t *testFile, all []*file) (targets []*file) {
	var names []string
	at := hclfile.Start(t.Name)
	if t.targets != nil {
		at, r.diags = t.targets.Range, r.diags.Extend(gohcl.DecodeExpression(t.targets.Expr, nil, &names))
	}
	if len(names) == 0 && len(all) == 0 {
		r.diags = r.diags.Extend(hclfile.Errorf(at, "Test has no policy", "There is no .policy.hcl file here. Name its folder too, or list it in targets."))
	}
	if len(names) == 0 {
		return all
	}
	for _, name := range names {
		found := r.load(source.Dir{Path: fspath.Abs(filepath.Dir(t.Path), name), Name: path.Join(path.Dir(t.Name), name)}.PolicyHCL())
		if len(found) == 0 {
			r.diags = r.diags.Extend(hclfile.Errorf(at, "Target matches nothing", "There is no .policy.hcl file at %s, which starts at the folder of this test.", name))
		}
		targets = append(targets, found...)
	}
	return targets
}

func (r *tester) run(w *sandbox.Watch, t *testFile, m *mock, targets []*file) error {
	w.Begin("The mock " + m.Labels[1])
	skip, diags := t.flag(m, "skip")
	expectFailure, more := t.flag(m, "expect_failure")
	s, applies, problems := t.subject(m)
	if diags = slices.Concat(diags, more, problems); diags.HasErrors() {
		return errors.New(describeError(diags))
	} else if skip || s == nil {
		return ErrSkipped
	}
	if t.shared == nil {
		t.shared = t.scope()
	}
	e := r.newEvaluator(w, t.shared)
	defer e.close()
	if e.inputs, diags = r.inputsFor(t, m, targets); diags.HasErrors() {
		return errors.New(describeError(diags))
	}
	var denials []string
	asked := 0
	for _, f := range targets {
		for _, p := range slices.DeleteFunc(slices.Clone(f.policies), func(p *Policy) bool { return !applies(p) }) {
			a, doubts := e.askIn(p, s, withNulls)
			if asked++; a.failure != "" {
				return errors.New(a.failure)
			} else if a.undecided || doubts != nil && !a.passes() {
				return fmt.Errorf("%s:%d: the answer of %s rests on an unknown value", p.At.File, p.At.Line, p.Name)
			}
			for _, d := range a.denials {
				denials = append(denials, fmt.Sprintf("%s (%s:%d) denies it: %s", p.Name, p.At.File, p.At.Line, d.message))
			}
		}
	}
	return verdict(expectFailure, denials, asked)
}

func verdict(expectFailure bool, denials []string, asked int) error {
	switch {
	case expectFailure == (len(denials) > 0):
		return nil
	case !expectFailure:
		return regotest.Failure(strings.Join(denials, "\n"))
	case asked == 0:
		return regotest.Failure("a failure is expected, and no policy applies to this mock")
	}
	return regotest.Failure("a failure is expected, and every policy passes")
}

// inputsFor lays the file's inputs, and then the mock's, over those of the run.
func (r *tester) inputsFor(t *testFile, m *mock, targets []*file) (map[*input]cty.Value, hcl.Diagnostics) {
	inputs := map[*input]cty.Value{}
	for _, f := range targets {
		for name, in := range f.inputs {
			attribute := cmp.Or(m.inputs[name], t.inputs[name])
			if attribute == nil {
				if value, set := r.inputs[in]; set {
					inputs[in] = value
				}
				continue
			}
			value, diags := t.value(attribute)
			if diags.HasErrors() {
				return nil, diags
			}
			var err error
			if inputs[in], err = in.accept(value); err != nil {
				return nil, hclfile.Errorf(attribute.Range, "Invalid input", "The value of input.%s does not fit: %v.", name, err)
			}
		}
	}
	return inputs, nil
}
