// Package action is stackgate as a GitHub Action. It decides what to check and
// which policies to trust from the event, runs the gate, and publishes one
// verdict as a check run, a comment, a job summary, outputs and an exit code.
package action

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/action/github"
	"github.com/stackgate/stackgate/action/internal/runner"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate"
	"github.com/stackgate/stackgate/internal/settings"
	"github.com/stackgate/stackgate/report"
)

// Config is the process that the Action runs in.
type Config struct {
	// Env is the whole environment, as KEY=value. It holds the inputs.
	Env []string
	// WorkDir is absolute.
	WorkDir        string
	Stdout, Stderr io.Writer
	// Version is stackgate's own.
	Version string
}

// job is one run of the Action.
type job struct {
	Config
	runner *runner.Runner
	inputs
	event event
	// github is nil without a token, and checkout outside a repository.
	github   *github.Client
	checkout *checkout
	settings *settings.Settings
	// notes are what the Action itself has to say, beside the gate's diagnostics.
	notes []result.Diagnostic
	// asked has the policies, data and settings as the inputs name them, which the base may lack.
	asked gate.Options
	// alsoOwnGate is set when the pull request's own policies judge it as well as the base's.
	alsoOwnGate bool
	matrix      gate.Matrix
}

// Run runs the Action and returns its exit code.
func Run(ctx context.Context, config Config) int {
	j := &job{Config: config, runner: runner.New(config.Env, config.Stdout), settings: &settings.Settings{}}
	r := j.judge(ctx)
	r.Commit = cmp.Or(j.event.commit, r.Commit)
	if j.mode == modeList {
		return j.publishMatrix(r)
	}
	// A shard is only a part of the answer, so whatever concerns the whole is left to the merge.
	if !j.isShard() {
		j.catchUp(ctx, r)
		r.Diagnostics = slices.Concat(j.notes, r.Diagnostics)
		r.Verdict = r.Decide()
	}
	return j.publish(ctx, r)
}

func (j *job) judge(ctx context.Context) *result.Result {
	scratch, err := os.MkdirTemp("", "stackgate-action-")
	if err == nil {
		defer os.RemoveAll(scratch)
	}
	// Inputs and event are read even after a failure, which needs them to be published.
	err = cmp.Or(err, j.readInputs(), j.readEvent(), j.connect())
	// The timeout covers fetching and every run of the gate together, but not the posting of its error.
	if j.opts.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, j.opts.Timeout, fmt.Errorf("the timeout of %s has passed", j.opts.Timeout))
		defer cancel()
	}
	if err == nil {
		err = j.prepare(ctx, scratch)
	}
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		r := gate.Failed(result.Errorf(result.Position{}, "Nothing was checked", "%s.", sentence(err)))
		if j.isShard() {
			r.Shard = &result.Shard{Index: j.opts.Shard.Index, Count: j.opts.Shard.Count}
		}
		return r
	}
	switch j.mode {
	case modeList:
		return j.list(ctx)
	case modeMerge:
		return j.merge(ctx)
	default:
		return j.check(ctx)
	}
}

func (j *job) connect() (err error) {
	if j.token != "" {
		j.github, err = github.New(github.Config{
			APIURL:     cmp.Or(j.runner.Getenv("GITHUB_API_URL"), "https://api.github.com"),
			Repository: j.runner.Getenv("GITHUB_REPOSITORY"), Token: j.token,
		})
	}
	return err
}

// prepare turns the inputs and the event into the gate's options.
func (j *job) prepare(ctx context.Context, scratch string) error {
	if err := j.event.refusal(); err != nil {
		return err
	}
	j.lendHost()
	j.checkout = j.openCheckout()
	if err := j.fetchNamedRefs(ctx); err != nil {
		return err
	}
	if j.event.pull == nil {
		return nil
	}
	if err := j.completeQueuedPull(ctx); err != nil {
		return err
	}
	base, err := j.findBase(ctx)
	if err != nil {
		return err
	}
	j.compareWith(base.parting)
	if err := j.trust(ctx, base, scratch); err != nil {
		return err
	}
	return j.restrictFork()
}

func (j *job) lendHost() {
	host := &j.opts
	host.Env, host.Commit, host.Secrets = j.Env, j.event.commit, &result.Secrets{}
	for _, secret := range []string{j.token, basicAuth(j.token), j.runner.Getenv("ACTIONS_ID_TOKEN_REQUEST_TOKEN"), j.runner.Getenv("ACTIONS_RUNTIME_TOKEN")} {
		host.Secrets.Add(secret)
		host.Env = without(host.Env, secret)
	}
	host.IdentityToken = j.identityToken
	host.Log = func(message string) { _, _ = fmt.Fprintln(j.Stderr, report.Plain(message)) }
	host.Progress = func(u result.Unit) {
		if u.Status != result.Pending {
			host.Log(fmt.Sprintf("%-8s %s", u.Status, report.UnitName(u.Target, u.Deployment, u.Component)))
		}
	}
}

// without takes a credential out of every variable, whatever that is called. The
// variable stays, since git fails if one of its numbered ones is missing.
func without(env []string, credential string) []string {
	const shortest = 8
	if len(credential) < shortest {
		return env
	}
	cleaned := make([]string, len(env))
	for i, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		cleaned[i] = name + "=" + strings.ReplaceAll(value, credential, "")
	}
	return cleaned
}

// identityToken takes the first audience, since GitHub's tokens have only one.
func (j *job) identityToken(ctx context.Context, audiences []string) (string, error) {
	if len(audiences) == 0 {
		return "", nil
	}
	token, err := j.runner.IDToken(ctx, audiences[0])
	j.opts.Secrets.Add(token)
	return token, err
}

func (j *job) check(ctx context.Context) *result.Result {
	r, _ := gate.Check(ctx, j.opts)
	if j.alsoOwnGate {
		own, _ := gate.Check(ctx, j.ownGate())
		addFindings(r, own)
	}
	return r
}

func (j *job) note(summary, detail string, args ...any) {
	j.notes = append(j.notes, result.Notef(result.Position{}, summary, detail, args...))
}

func (j *job) warn(summary, detail string, args ...any) {
	j.notes = append(j.notes, result.Warningf(result.Position{}, summary, detail, args...))
}

func sentence(err error) string {
	s := strings.TrimSuffix(err.Error(), ".")
	return strings.ToUpper(s[:1]) + s[1:]
}
