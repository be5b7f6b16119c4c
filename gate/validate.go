package gate

import (
	"context"
	"slices"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/project"
	"github.com/stackgate/stackgate/gate/internal/verdict"
	"github.com/stackgate/stackgate/gate/internal/work"
	"github.com/stackgate/stackgate/internal/settings"
)

// Validate loads the settings, the policies and the targets' files. It runs
// no Terraform and fetches nothing. It returns as Check does.
func Validate(ctx context.Context, o Options) (*result.Result, error) {
	o.Plan, o.Plans, o.Base = "", nil, ""
	return judged(ctx, o, func(ctx context.Context, in inputs) verdict.Draft {
		l := newLibrary(in)
		l.offline = true
		draft := validatePolicies(ctx, l)
		// A repository may hold only policies, for others to use.
		if len(in.Paths) == 0 && !slices.Equal(l.sources(nil), []string{project.BuiltinPolicies}) && !work.HasTargets(ctx, request(in, nil)) {
			draft.Note(result.Notef(nowhere, "Only the policies were validated", "There is no stack or root module here."))
			return draft
		}
		s, diags := work.Select(ctx, request(in, nil))
		if draft.Note(diags...); s == nil {
			return draft
		}
		for _, item := range s.Items {
			done := in.life.working(ctx, item.Dir)
			draft.Note(engine.Validate(item.Head.Target, in.Secrets)...)
			draft.Note(item.MissingVarFiles...)
			done()
		}
		draft.Note(idleTargetBlocks(ctx, in.project.Settings.Targets, s)...)
		return draft
	})
}

// ValidatePolicies loads the settings and every policy that they name, fetched ones too. It returns as Check does.
func ValidatePolicies(ctx context.Context, o Options) (*result.Result, error) {
	return judged(ctx, o, func(ctx context.Context, in inputs) verdict.Draft { return validatePolicies(ctx, newLibrary(in)) })
}

func validatePolicies(ctx context.Context, l *library) verdict.Draft {
	_, diags := l.loadEvery(ctx)
	diags = append(diags, l.loadOwnRules(ctx)...)
	return verdict.Draft{Diagnostics: diags, Waivers: l.in.project.Settings.Waivers}
}

// idleTargetBlocks catches a misspelt pattern, which would leave a target without its var files or policies.
func idleTargetBlocks(ctx context.Context, blocks []settings.Target, s *work.Selection) (diags []result.Diagnostic) {
	if len(blocks) == 0 {
		return nil
	}
	dirs := s.Everything(ctx)
	for _, item := range s.Items {
		dirs = append(dirs, item.Dir)
	}
	for _, block := range blocks {
		if !slices.ContainsFunc(dirs, block.Matches) {
			diags = append(diags, result.Warningf(block.At, "Target block matches nothing", "No target matches %q. stackgate list prints their names.", block.Pattern))
		}
	}
	return diags
}
