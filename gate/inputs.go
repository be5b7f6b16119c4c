package gate

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/fix"
	"github.com/stackgate/stackgate/gate/internal/project"
	"github.com/stackgate/stackgate/gate/internal/verdict"
	"github.com/stackgate/stackgate/gate/internal/work"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/git"
	"github.com/stackgate/stackgate/internal/redact"
)

// nowhere is the position of a problem that is in no file.
var nowhere result.Position

// inputs is what the stages of a command read, and none of them changes.
type inputs struct {
	// Options has its defaults filled in, and callbacks that any goroutine may call.
	Options
	project  *project.Project
	redactor *redact.Redactor
	life     *lifetime
	// audit is set when what exists is judged, in place of a change.
	audit bool
	// besides, if set, gives the findings on a plan that no policy makes.
	besides func(*result.Plan) verdict.Draft
	// fixes, if set, is shown each plan with its findings.
	fixes *fix.Finder
}

// resolve fills in the defaults. The settings are not loaded yet.
func resolve(o Options) inputs {
	if o.Env == nil {
		o.Env = os.Environ()
	}
	if o.Stdin == nil {
		o.Stdin = os.Stdin
	}
	if o.Now == nil {
		o.Now = time.Now
	}
	if o.Log == nil {
		o.Log = func(line string) { _, _ = fmt.Fprintln(os.Stderr, line) }
	}
	if o.Plan != "" {
		o.Plans = append([]string{o.Plan}, o.Plans...)
	}
	o.Namespaces = strings.FieldsFunc(strings.Join(o.Namespaces, ","), func(r rune) bool { return r == ',' || r == ' ' })
	o.Secrets = cmp.Or(o.Secrets, &result.Secrets{})
	o.Dir, _ = filepath.Abs(o.Dir) // A directory that is gone is reported with the other options.
	if resolved, err := filepath.EvalSymlinks(o.Dir); err == nil {
		o.Dir = resolved
	}
	if o.CI.TrustDir != "" {
		o.CI.TrustDir = fspath.Abs(o.Dir, o.CI.TrustDir)
	}
	if pull := o.CI.PullRequest; o.OnUnknown == "" && o.Preview && pull != nil && pull.Fork {
		o.OnUnknown = result.UnknownBlocks
	}
	redactor := redact.New(o.Secrets)
	learnSecrets(o, redactor)

	var mu sync.Mutex
	o.Log = serial(&mu, o.Log, func(line string) string { return line })
	o.Print = serial(&mu, o.Print, func(message string) string { return redactor.Text(message) })
	o.Progress = serial(&mu, o.Progress, func(u result.Unit) result.Unit {
		u.Reason = redactor.Text(u.Reason, u.Target, u.Component)
		return u
	})
	return inputs{Options: o, redactor: redactor, life: &lifetime{}, project: &project.Project{
		Dir: o.Dir, TrustDir: o.CI.TrustDir, Repo: git.Find(o.Dir, o.Env), Config: o.Config, Policies: o.Policies, Data: o.Data, Facts: o.Facts,
	}}
}

// serial makes one call at a time to a callback, which may be nil.
func serial[T any](mu *sync.Mutex, callback func(T), hide func(T) T) func(T) {
	return func(value T) {
		if callback != nil {
			value = hide(value)
			mu.Lock()
			defer mu.Unlock()
			callback(value)
		}
	}
}

// learnSecrets records the credentials that the run itself was given, which
// Terraform's errors may repeat.
func learnSecrets(o Options, redactor *redact.Redactor) {
	// Short values of such variables are switches, as in NEEDS_TOKEN=false.
	const shortestInEnvironment = 8
	for _, entry := range o.Env {
		name, value, _ := strings.Cut(entry, "=")
		if len(value) >= shortestInEnvironment || strings.HasPrefix(name, "TF_VAR_") {
			redactor.Learn(name, value)
		}
		if strings.HasPrefix(name, "TF_TOKEN_") {
			o.Secrets.Add(value)
		}
	}
	for _, variable := range o.Variables {
		redactor.Learn(variable.Name, variable.Value)
	}
}

// request takes a library if the policies are to have a say in what a change affects.
func request(in inputs, policies *library) work.Request {
	r := work.Request{
		Project: in.project, Paths: in.Paths, Deployments: in.Deployments, Plans: in.Plans, Env: in.Env, StateFrom: in.CI.StateFrom,
		Flags: engine.Target{StateDir: in.State, Destroy: in.Destroy, Preview: in.Preview, Audit: in.audit, Progress: in.Progress},
		Base:  in.Base, ChangedSince: in.ChangedSince, ExactChangedSince: in.CI.ExactChangedSince,
		OnClose: in.life.onClose, Secrets: in.Secrets,
	}
	for _, v := range in.Variables {
		r.Flags.Variables = append(r.Flags.Variables, engine.Variable{Name: v.Name, Text: v.Value, File: v.File})
	}
	if policies != nil {
		r.PolicyFiles = policies.filesRead
	}
	return r
}

func terms(in inputs) verdict.Terms {
	t := verdict.Terms{Commit: in.CI.Commit, Now: in.Now(), OnUnknown: in.OnUnknown, BlockExisting: in.BlockExisting}
	if in.Shard.valid() {
		t.Shard = &result.Shard{Index: in.Shard.Index, Count: in.Shard.Count}
	}
	return t
}
