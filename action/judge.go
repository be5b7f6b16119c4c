package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/stackgate/stackgate/action/internal/checkout"
	"github.com/stackgate/stackgate/action/internal/event"
	"github.com/stackgate/stackgate/action/internal/trust"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate"
	"github.com/stackgate/stackgate/internal/debuglog"
	"github.com/stackgate/stackgate/internal/fspath"
)

// judged is what the gate has said, before reviews are taken in.
type judged struct {
	trust.Gate
	// event has the pull request as it was judged.
	event  event.Event
	result *result.Result
	matrix gate.Matrix
}

// judge runs the gate in the inputs' mode. There is no result with an error, but there may be notes.
func judge(ctx context.Context, in inputs, e event.Event, reviews trust.Reviews, c *checkout.Checkout) (found judged, err error) {
	found.event = e
	if in.mode == modeAudit && e.Pull != nil {
		return found, errors.New("an audit judges what exists, so it cannot stand for the check of a pull request. Run it on a schedule")
	}
	scratch, err := os.MkdirTemp("", "stackgate-action-")
	if err != nil {
		return found, err
	}
	defer os.RemoveAll(scratch)
	// The timeout covers fetching and every run of the gate together, but not the posting of its error.
	if in.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, in.Timeout, fmt.Errorf("the timeout of %s has passed", in.Timeout))
		defer cancel()
	}
	e, notes := e.Completed(ctx, reviews.Client)
	found.Gate, err = prepare(ctx, in, e, c, scratch)
	found.event, found.Notes = e, append(found.Notes, notes...)
	// A pull request's run is the review itself.
	if err == nil && in.findsApproved && in.mode == modeCheck && e.Pull == nil {
		err = found.Approve(ctx, trust.Push{Event: e, Checkout: c, Reviews: reviews, Gate: in.name, Workflow: in.approvedWorkflow}, scratch)
	}
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return found, err
	}
	if found.ValidateOwn && in.mode != modeList && !in.isShard() {
		found.Notes = append(found.Notes, found.OwnErrors(ctx)...)
	}
	// A result holds its own errors.
	switch o := found.Options; in.mode {
	case modeList:
		found.matrix, found.result = gate.List(ctx, o, in.Shards)
	case modeMerge:
		found.result = merge(ctx, o, in.results)
	case modeAudit:
		found.result, _ = gate.Audit(ctx, o)
	default:
		if found.result, _ = gate.Check(ctx, o); found.AlsoOwn {
			own, _ := gate.Check(ctx, found.Own())
			found.result = gate.Amend(o, found.result, gate.Amendment{Also: own})
		}
	}
	return found, nil
}

// prepare turns the inputs and the event into the gate that judges them.
func prepare(ctx context.Context, in inputs, e event.Event, c *checkout.Checkout, scratch string) (trust.Gate, error) {
	defer debuglog.Stage(ctx, "prepare", "event", e.Name)()
	o, err := withNamedRefs(ctx, in.Options, c)
	if err != nil || e.Pull == nil {
		return trust.Gate{Options: o}, err
	}
	o.CI.PullRequest = new(e.Pull.PullRequest)
	o.CI.PullRequest.Base = e.Pull.Destination()
	g, err := trust.Base(ctx, o, c, e, scratch)
	if err != nil {
		return g, err
	}
	// By default, check what the pull request can affect, and plan its base to find deletes and old findings. A saved plan needs neither.
	if len(in.Plans) == 0 && in.ChangedSince == "" {
		g.Options.ChangedSince = g.Parting
	}
	if len(in.Plans) == 0 && in.Base == "" {
		g.Options.Base = g.Parting
	}
	// Once a maintainer has queued a fork's change, it is like any other.
	if e.Pull.Fork && !e.Queued() {
		err = g.RestrictFork(in.wantsRealPlan)
	}
	return g, err
}

// withNamedRefs makes the inputs changed-since and base work in a shallow clone.
// Each becomes the commit where HEAD parted from it.
func withNamedRefs(ctx context.Context, o gate.Options, c *checkout.Checkout) (_ gate.Options, err error) {
	o.CI.ExactChangedSince = true
	for _, ref := range []*string{&o.ChangedSince, &o.Base} {
		switch {
		case *ref == none:
			*ref = ""
		case *ref == "":
		case c == nil:
			return o, checkout.ErrMissing
		default:
			if *ref, err = c.Parting(ctx, *ref); err != nil {
				return o, err
			}
		}
	}
	return o, nil
}

func merge(ctx context.Context, o gate.Options, folder string) *result.Result {
	o.Paths, o.Shard = nil, gate.Shard{}
	failed := func(summary, detail string, args ...any) *result.Result {
		return gate.Amend(o, nil, gate.Amendment{Diagnostics: []result.Diagnostic{result.Errorf(result.Position{}, summary, detail, args...)}})
	}
	if folder == "" {
		return failed("Nothing to merge", "Set the input results to the folder that holds the shards' result files.")
	}
	err := filepath.WalkDir(fspath.Abs(o.Dir, folder), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && filepath.Ext(path) == ".json" {
			o.Paths = append(o.Paths, path)
		}
		return err
	})
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return failed("The shards' results cannot be read", "%v", err)
	case len(o.Paths) == 0:
		return failed("Every shard is missing", "There is no result in %s. The logs of the earlier jobs say why.", folder)
	}
	r, _ := gate.Merge(ctx, o)
	return r
}
