// Package source holds what the kinds of target have in common. Each kind is a
// package below it, and one line in the engine's table.
package source

import (
	"cmp"
	"context"
	"slices"

	"github.com/stackgate/stackgate/engine/internal/providers"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/fspath"
)

// Source plans one kind of target.
type Source interface {
	// Plan reports whatever goes wrong among the plan's diagnostics.
	Plan(context.Context, *Target) *result.Plan
	// Validate starts no program and reaches no network. Its target's run has only Secrets.
	Validate(*Target) Diagnostics
}

// Target is an engine.Target, which says what the fields mean.
type Target struct {
	*Run
	WorkDir, Repository, Dir, PlanFile, StateDir, Workspace string
	Deployments, BackendConfig                              []string
	Variables                                               []Variable
	Deployment                                              string
	Facts                                                   []Facts
	Destroy, Preview, Audit                                 bool
	Progress                                                func(result.Unit)
	// Env is the target's own environment, or else the run's.
	Env []string
	// Installer is the one whose providers have that environment.
	Installer *providers.Installer
	Label     string
	// Dependencies may be set for a Terragrunt unit, and Wrapper is for its module.
	Dependencies *Dependencies
	Wrapper      *Wrapper
}

// Facts is an engine.Facts.
type Facts struct{ Path, Name, Deployment string }

// FactsFor returns the facts that a deployment gets, weakest first.
func (t *Target) FactsFor(deployment string) []Facts {
	return slices.DeleteFunc(slices.Clone(t.Facts), func(f Facts) bool { return f.Deployment != "" && f.Deployment != deployment })
}

// Variable is an engine.Variable.
type Variable struct {
	Name, Text, File string
	Shared           bool
}

// Path makes one of the target's paths absolute.
func (t *Target) Path(name string) string { return fspath.Abs(t.WorkDir, name) }

// Report tells of a unit whose status has changed.
func (t *Target) Report(unit result.Unit) {
	if t.Progress != nil {
		t.Progress(unit)
	}
}

// Context is that of one of the target's deployments. With no name, it is the only one.
func (t *Target) Context(deployment string) *result.Context {
	return &result.Context{Target: cmp.Or(t.Label, t.name()), Deployment: cmp.Or(deployment, t.Deployment), Destroy: t.Destroy, PullRequest: t.PullRequest}
}

// Diagnostics are what a step has to say. After an error its other results mean nothing.
type Diagnostics []result.Diagnostic

// Failed reports whether there is an error among them.
func (d Diagnostics) Failed() bool { return result.HasErrors(d) }

// Add appends a step's diagnostics, and reports whether the step succeeded.
func (d *Diagnostics) Add(more ...result.Diagnostic) (ok bool) {
	*d = append(*d, more...)
	return !result.HasErrors(more)
}

// FirstError gives an errored unit its reason. It is empty if there is no error.
func FirstError(diags Diagnostics) string {
	for _, d := range diags {
		if d.Severity == result.SeverityError {
			return d.Summary
		}
	}
	return ""
}
