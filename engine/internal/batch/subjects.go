package batch

import (
	"context"
	"io"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/internal/standin"
	"github.com/stackgate/stackgate/engine/internal/subjects"
	"github.com/stackgate/stackgate/engine/internal/terraform"
)

// Show reads a binary plan, with the user's paths in place of the mirror's.
func (p *Planner) Show(ctx context.Context, runner terraform.Runner, file string) (plan *planjson.Plan, diags terraform.Diagnostics) {
	diags = runner.Show(ctx, file, func(output io.Reader) error {
		data, err := io.ReadAll(planjson.Limited(output))
		if err == nil {
			plan, err = planjson.Parse(p.Mirror.RestorePaths(data), p.Subjects.Secrets)
		}
		return err
	})
	return plan, diags
}

// Shared describes what all of the target's units have in common, with the providers that are installed.
func (p *Planner) Shared() subjects.Unit {
	unit := p.Subjects
	unit.Schema, unit.Versions = p.configSchema, map[string]string{}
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

// Unset answers for subjects.Unit.Unset from the arguments that the providers were given.
func Unset(arguments map[string]standin.Arguments) func(instance string, path []any) (unset, seen bool) {
	return func(instance string, path []any) (unset, seen bool) {
		given, seen := arguments[instance]
		return seen && given.Unset(path), seen
	}
}
