// Package action is stackgate as a GitHub Action. It decides what to check and
// which policies to trust from the event, runs the gate, and publishes one
// verdict as a status, a check run, a comment, a job summary, outputs and an exit code.
package action

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/action/github"
	"github.com/stackgate/stackgate/action/internal/checkout"
	"github.com/stackgate/stackgate/action/internal/event"
	"github.com/stackgate/stackgate/action/internal/publish"
	"github.com/stackgate/stackgate/action/internal/runner"
	"github.com/stackgate/stackgate/action/internal/trust"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate"
	"github.com/stackgate/stackgate/internal/debuglog"
	"github.com/stackgate/stackgate/internal/redact"
	"github.com/stackgate/stackgate/internal/text"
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

// Run runs the Action and returns its exit code.
func Run(ctx context.Context, config Config) int {
	r := runner.New(config.Env, config.Stdout)
	// Everything is read even after a failure, which needs it to be published.
	in, inputsErr := readInputs(r, config.WorkDir)
	e, eventErr := event.Read(r.Getenv)
	client, clientErr := connect(r, in.token)
	teams, _ := connect(r, cmp.Or(in.teamsToken, in.token)) // It fails only as the other has.
	in.Options = withHost(in.Options, config, r, in.token, in.teamsToken)
	in.CI.Commit = e.Commit
	place := publish.Place{
		Runner: r, Stdout: config.Stdout, Event: e, Client: client, Name: in.name, CommentAuthor: in.commentAuthor,
		Version: config.Version, IsShard: in.isShard(),
	}
	if e.Pull != nil && e.Pull.Merged {
		return place.Merged(in.mode == modeList)
	}
	place.Checkout, in.Env = checkout.Open(in.Dir, in.Env, e.Server, in.token)
	place.Values = in.Values
	if !place.IsShard {
		place.Shard = gate.Shard{}
	}
	ctx = debuglog.Start(ctx, in.LogLevel, in.Env, redact.New(in.Secrets).Text, in.Log)

	reviews := trust.Reviews{Client: client, Teams: teams}
	found, err := judged{event: e}, cmp.Or(inputsErr, eventErr, clientErr, e.Refusal())
	if err == nil {
		found, err = judge(ctx, in, e, reviews, place.Checkout)
	}
	if err != nil {
		stopped := result.Errorf(result.Position{}, "Nothing was checked", "%s.", text.Sentence(err))
		found.result = gate.Amend(place.Options, nil, gate.Amendment{Diagnostics: []result.Diagnostic{stopped}})
	}
	defer debuglog.Stage(ctx, "publish")()
	switch {
	case in.mode == modeList:
		return place.Matrix(found.matrix, found.result)
	case place.IsShard:
		return place.Result(ctx, found.result)
	}
	var amendment gate.Amendment
	var reviewed, refreshed []result.Diagnostic
	if e.CanAsk(client) {
		reviews.Pull, reviews.Setup = found.event.Pull, found.Setup
		amendment.Override, reviewed = reviews.Override(ctx, gate.Liftable(found.result))
	}
	place.Event, refreshed = found.event.Refreshed(ctx, client)
	amendment.Diagnostics = slices.Concat(found.Notes, reviewed, refreshed)
	return place.Result(ctx, gate.Amend(place.Options, found.result, amendment))
}

func connect(r *runner.Runner, token string) (*github.Client, error) {
	if token == "" {
		return nil, nil
	}
	return github.New(github.Config{
		APIURL: cmp.Or(r.Getenv("GITHUB_API_URL"), "https://api.github.com"), Repository: r.Getenv("GITHUB_REPOSITORY"), Token: token,
	})
}

// withHost gives the gate the runner's log, identity tokens and environment, less the job's own credentials.
func withHost(o gate.Options, config Config, r *runner.Runner, token, teamsToken string) gate.Options {
	o.Env, o.Secrets = config.Env, &result.Secrets{}
	for _, secret := range []string{token, checkout.BasicAuth(token), teamsToken, r.Getenv("ACTIONS_ID_TOKEN_REQUEST_TOKEN"), r.Getenv("ACTIONS_RUNTIME_TOKEN")} {
		o.Secrets.Add(secret)
		o.Env = without(o.Env, secret)
	}
	// GitHub's tokens have only one audience.
	o.CI.IdentityToken = func(ctx context.Context, audiences []string) (string, error) { return r.IDToken(ctx, audiences[0]) }
	o.Log = func(message string) { _, _ = fmt.Fprintln(config.Stderr, report.Plain(message)) }
	o.Print = o.Log
	o.Progress = func(u result.Unit) {
		if u.Status != result.Pending {
			o.Log(fmt.Sprintf("%-8s %s", u.Status, report.UnitName(u.Target, u.Deployment, u.Component)))
		}
	}
	return o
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
