package source

import (
	"cmp"
	"context"
	"io"
	"sync"
	"time"

	"github.com/stackgate/stackgate/engine/internal/download"
	"github.com/stackgate/stackgate/engine/internal/providers"
	"github.com/stackgate/stackgate/engine/internal/terraform"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// Options is an engine.Options, which says what the fields mean.
type Options struct {
	Terraform   string
	Env         []string
	Stdin       io.Reader
	Needs       result.Needs
	Secrets     *result.Secrets
	PullRequest *result.PullRequest
	Outside     Outside
	Terragrunt  string
	ShowValues  bool
}

// Outside is an engine.Outside.
type Outside struct {
	IdentityToken func(ctx context.Context, audiences []string) (string, error)
	Store         map[string]string
	Upstream      map[string]result.Object
}

// Run is what the targets of one engine share. It is safe for concurrent use.
type Run struct {
	Options
	Installer *providers.Installer
	Downloads download.Shared
	// Started is what plantimestamp gives in a stack.
	Started time.Time

	finder   *terraform.Finder
	mu       sync.Mutex
	planning int
	loaders  map[loaderKey]*config.Loader
}

type loaderKey struct {
	workDir, repository string
	openTofu            bool
}

// NewRun makes a run, whose Installer must be closed.
func NewRun(options Options) *Run {
	options.Secrets = cmp.Or(options.Secrets, &result.Secrets{})
	return &Run{
		Options: options, Installer: providers.NewInstaller(options.Env), Started: time.Now(),
		finder: &terraform.Finder{Name: options.Terraform, Env: options.Env},
	}
}

// Begin counts a plan until end is called. A run that falls idle forgets the files
// that it has read: its caller may edit them and plan again, and Terraform would see the edit.
func (r *Run) Begin() (end func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.planning++
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.planning--; r.planning == 0 {
			r.loaders = nil
			r.Downloads.Clear()
		}
	}
}

// Loader returns the run's loader for the target's checkout, in Terraform's or OpenTofu's dialect.
func (t *Target) Loader(openTofu bool) *config.Loader {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.loaders == nil {
		t.loaders = map[loaderKey]*config.Loader{}
	}
	key := loaderKey{t.WorkDir, t.Repository, openTofu}
	if t.loaders[key] == nil {
		t.loaders[key] = &config.Loader{WorkDir: t.WorkDir, Repository: t.Repository, OpenTofu: openTofu}
	}
	return t.view(t.loaders[key])
}
