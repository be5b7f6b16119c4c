// Package engine plans a target, which is a Terraform Stack, a plain root module
// or a saved plan, and turns the plan into subjects for policies.
package engine

import (
	"context"
	"io"

	"github.com/stackgate/stackgate/engine/result"
)

// Options holds for every target of a run.
type Options struct {
	// Terraform is the Terraform or OpenTofu binary. Empty finds or downloads one.
	Terraform string
	// Terragrunt is the Terragrunt binary. Empty is the one on PATH.
	Terragrunt string
	// Env is the whole environment of the run, as KEY=value.
	Env []string
	// Stdin supplies the saved plan named "-".
	Stdin io.Reader
	// Needs says which costly parts of the subjects to build.
	Needs result.Needs
	// Secrets receives every sensitive value that planning meets.
	Secrets *result.Secrets
	// PullRequest goes into every subject's context.
	PullRequest *result.PullRequest
	// Outside supplies the values that a stack would get from HCP Terraform.
	Outside Outside
	// ShowValues has each unit list the values that change, before and after.
	ShowValues bool
}

// Outside supplies identity tokens, store values and upstream inputs.
// Whatever it lacks is unknown.
type Outside struct {
	// IdentityToken returns a token for the audiences, or "" when there is none.
	IdentityToken func(ctx context.Context, audiences []string) (string, error)
	// Store maps the keys of store blocks to their values.
	Store map[string]string
	// Upstream maps each upstream_input label to a JSON object of its outputs.
	Upstream map[string]result.Object
}

// Kind is what a target is.
type Kind string

// The kinds of target.
const (
	Stack     Kind = "stack"
	Root      Kind = "root"
	SavedPlan Kind = "plan"
	// Query is the existing resources that a root's list blocks find.
	Query Kind = "query"
	// Terragrunt is one unit of Terragrunt.
	Terragrunt Kind = "terragrunt"
)

// Target is one thing to plan. Its paths are relative to WorkDir, or absolute.
type Target struct {
	Kind Kind
	// WorkDir is the absolute directory that names and positions are relative to.
	WorkDir string
	// Repository is the absolute top of the git work tree; empty outside one.
	// Neither file functions nor symbolic links may lead out of it.
	Repository string
	// Dir names the target, with forward slashes. A saved plan may have none.
	Dir string
	// PlanFile is the saved plan; "-" is Options.Stdin.
	PlanFile string
	// Label, if set, names a saved plan in place of its Dir.
	Label string

	// Deployments chooses among a stack's deployments. Empty is all.
	Deployments []string
	// Deployment names the one deployment of a target that is no stack. It may have none.
	Deployment string
	// Env, unless it is nil, is the whole environment in place of the run's.
	Env []string
	// Facts give a preview the values of data sources. Later ones win.
	Facts []Facts
	// Variables override root variables. Later ones win.
	Variables []Variable
	// StateDir holds a stack's prior state, as <deployment>.tfstate.
	StateDir string
	// BackendConfig holds a plain root's -backend-config values: key=value, or a file.
	BackendConfig []string
	Workspace     string
	Destroy       bool
	Preview       bool
	// Audit takes what exists in the refreshed state, in place of what would change.
	Audit bool

	// Dependencies joins a Terragrunt unit to the others of its run. Without it, their outputs come from their states.
	Dependencies *Dependencies

	// Progress, if set, is told each time a unit's status changes.
	Progress func(result.Unit)
}

// Variable is one --var, as Name and Text, or one --var-file, as File.
type Variable struct {
	Name, Text string
	File       string
	// Shared is set when several targets get this variable, so that one which
	// does not declare it ignores it. Otherwise that is an error.
	Shared bool
}

// Facts is a file of mock_data and override_data blocks.
type Facts struct {
	// Path is absolute, and Name is what reports call it.
	Path, Name string
	// Deployment, if set, is the only one of a stack's deployments that gets it.
	Deployment string
}
