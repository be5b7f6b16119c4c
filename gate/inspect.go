package gate

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/baseline"
	"github.com/stackgate/stackgate/gate/internal/verdict"
	"github.com/stackgate/stackgate/gate/internal/work"
	"github.com/stackgate/stackgate/internal/redact"
	"github.com/stackgate/stackgate/policy"
)

// Inspect plans the targets and writes each subject to w as a line of JSON. It returns as Check does.
func Inspect(ctx context.Context, o Options, w io.Writer) (*result.Result, error) {
	return judged(ctx, o, func(ctx context.Context, in inputs) verdict.Draft {
		s, diags := work.Select(ctx, request(in, nil))
		if s == nil {
			return verdict.Problems(diags...)
		}
		plans, draft := keepPlans(ctx, in, work.Shard(in.Shard).Take(ctx, s.Items), result.Needs{Referrers: true, DataSources: true, Secrets: true})
		draft.Note(diags...)
		buffered := bufio.NewWriter(w)
		var err error
		for _, d := range slices.Concat(plans...) {
			if err == nil && ctx.Err() == nil {
				err = writeSubjects(buffered, d, in.redactor)
			}
		}
		if err = errors.Join(err, buffered.Flush()); err != nil {
			draft.Note(result.Errorf(nowhere, "Cannot write the subjects", "%v.", err))
		}
		return draft
	})
}

// keepPlans plans everything before anything is shown, so that every secret is known by then.
func keepPlans(ctx context.Context, in inputs, items []*work.Item, needs result.Needs) ([][]*result.Deployment, verdict.Draft) {
	return planAll(ctx, in, items, needs, func(_ *work.Item, plan *result.Plan, _ []baseline.Gap) ([]*result.Deployment, verdict.Draft) {
		return plan.Deployments, verdict.Draft{}
	})
}

func writeSubjects(w io.Writer, d *result.Deployment, redactor *redact.Redactor) error {
	shown, err := redactor.Deployment(d)
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	write := func(kind policy.Kind, input any) {
		if err == nil {
			err = encoder.Encode(struct {
				Kind  policy.Kind `json:"kind"`
				Input any         `json:"input"`
			}{kind, input})
		}
	}
	for _, provider := range shown.Providers {
		write(policy.Provider, provider)
	}
	for _, module := range shown.Modules {
		write(policy.Module, module)
	}
	for _, u := range shown.Units {
		for _, module := range u.Modules {
			write(policy.Module, module)
		}
		for _, resource := range u.Resources {
			write(policy.Resource, resource)
		}
	}
	write(policy.Deployment, shown.Input())
	return err
}
