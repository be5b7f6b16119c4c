package batch

import (
	"context"
	"io"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/internal/standin"
	"github.com/stackgate/stackgate/engine/internal/subjects"
	"github.com/stackgate/stackgate/engine/internal/terraform"
	"github.com/stackgate/stackgate/engine/result"
)

// Show reads a binary plan, with the user's paths in place of the mirror's.
func (p *Planner) Show(ctx context.Context, runner terraform.Runner, file string) (*planjson.Plan, terraform.Diagnostics) {
	return p.show(ctx, runner, file, p.Mirror.RestorePaths)
}

func (p *Planner) show(ctx context.Context, runner terraform.Runner, file string, restorePaths func([]byte) []byte) (plan *planjson.Plan, diags terraform.Diagnostics) {
	diags = runner.Show(ctx, file, func(output io.Reader) error {
		data, err := io.ReadAll(planjson.Limited(output))
		if err == nil {
			plan, err = planjson.Parse(restorePaths(data), p.Subjects.Secrets)
		}
		if err == nil && p.Subjects.Audit {
			plan, err = plan.Existing(p.Subjects.Secrets)
		}
		return err
	})
	return plan, diags
}

// Shared describes what all of the target's units have in common, with the providers that are installed.
func (p *Planner) Shared() subjects.Unit {
	unit := p.Subjects
	unit.Schema, unit.Versions = p.configSchema, map[string]string{}
	unit.ResourceType = p.resourceType
	for source, installed := range p.Providers {
		unit.Versions[source] = installed.Version
	}
	return unit
}

func (p *Planner) configSchema(source string) *tfjson.SchemaBlock {
	if installed := p.Providers[source]; installed != nil {
		return installed.Schema.Config()
	}
	return nil
}

func (p *Planner) resourceType(source, name string) cty.Type {
	if installed := p.Providers[source]; installed != nil && installed.Schema.Resource(name) != nil {
		return installed.Schema.Type(installed.Schema.Resource(name).Block)
	}
	return cty.NilType
}

// describe says what is known of a job before it is planned.
func (p *Planner) describe(job *Job) subjects.Unit {
	unit := p.Shared()
	unit.Context, unit.Tree, unit.At, unit.Variables = job.Context, job.Module, job.At, job.Inputs
	if !job.OwnProviders {
		unit.Providers = map[string]*result.Provider{}
		for _, assigned := range slices.Concat(job.Surplus, job.Providers) {
			if p.Providers[assigned.Source] != nil {
				unit.Providers[assigned.String()] = assigned.Subject
			}
		}
	}
	return unit
}

// Unset answers for subjects.Unit.Unset from the arguments that the providers were given.
func Unset(arguments map[string]standin.Arguments) func(instance string, path []any) (unset, seen bool) {
	return func(instance string, path []any) (unset, seen bool) {
		given, seen := arguments[instance]
		return seen && given.Unset(path), seen
	}
}
