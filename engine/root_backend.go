package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/stackgate/stackgate/engine/internal/terraform"
	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/process"
	"github.com/stackgate/stackgate/internal/text"
)

// The defaults of Terraform's local backend.
const (
	defaultWorkspace = "default"
	stateFile        = "terraform.tfstate"
	workspacesDir    = "terraform.tfstate.d"
)

// workspace is the target's own, else the one that Terraform would use in its directory.
func (e *Engine) workspace(target Target) string {
	var selected []byte
	if path := filepath.Join(target.path(target.Dir), ".terraform", "environment"); !target.loader(false).Escapes(path) {
		selected, _ = text.ReadFile(path, 1<<10)
	}
	return cmp.Or(target.Workspace, process.Getenv(e.options.Env, "TF_WORKSPACE"), strings.TrimSpace(string(selected)))
}

// backend returns the root's backend or cloud block, if it has one, and its type.
func (r *root) backend() (at result.Position, kind string) {
	schema := &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "backend", LabelNames: []string{"type"}}, {Type: "cloud"}}}
	for _, settings := range r.tree.Settings {
		content, _, _ := settings.Bodies[0].PartialContent(schema)
		for _, block := range content.Blocks {
			// Override files come last, and win.
			at, kind = hclfile.Position(block.DefRange), append(block.Labels, block.Type)[0]
		}
	}
	return at, kind
}

// readState learns which providers and types the state needs, whether it is empty, and its secrets.
func (r *root) readState(ctx context.Context) bool {
	at, kind := r.backend()
	r.selectWorkspace(kind)
	if kind != "" && !r.connect(ctx, at, kind) {
		return false
	}
	if kind == "" || kind == "local" {
		name, ok := r.findLocalState(at)
		if name == "" {
			return ok
		}
		at = result.Position{File: name}
	}
	diags := r.Runner.State(ctx, func(state io.Reader) error { return r.state.Add(state, r.options.Secrets) })
	return r.ranOnBackend(diags, at, kind)
}

func (r *root) selectWorkspace(kind string) {
	name := r.workspace(r.target)
	r.Subjects.Workspace = cmp.Or(name, defaultWorkspace)
	if name != "" {
		r.Runner.ExtraEnv = append(r.Runner.ExtraEnv, "TF_WORKSPACE="+name)
	}
	if isHosted(kind) {
		// A remote run would be queued in the workspace, and could not be served our providers.
		r.Runner.ExtraEnv = append(r.Runner.ExtraEnv, "TF_FORCE_LOCAL_BACKEND=1")
		r.Subjects.Workspace = name
	}
}

func isHosted(backend string) bool { return backend == "cloud" || backend == "remote" }

// connect runs init, with the providers served so that it downloads none.
func (r *root) connect(ctx context.Context, at result.Position, kind string) bool {
	if !r.installProviders(ctx) {
		return false
	}
	server, runner, ok := r.serve(ctx, false)
	if !ok {
		return false
	}
	defer server.Close()
	if kind == "local" {
		runner.ExtraEnv = append(runner.ExtraEnv, "TF_WORKSPACE="+defaultWorkspace)
	} else if left, err := os.Stat(filepath.Join(r.Runner.Dir, stateFile)); err == nil && left.Size() > 0 {
		r.add(result.Warningf(at, "Local state was not read",
			"The plan is against this backend, but %s lies beside it. Move it there with terraform init -migrate-state, or remove it.", stateFile))
	}
	restore := r.hideLocalStates()
	diags := runner.Init(ctx, terraform.InitOptions{BackendConfig: r.backendConfig()})
	if !r.ranOnBackend(diags, at, kind) || !r.succeeded("Cannot make a working copy", restore()) {
		return false
	}
	if isHosted(kind) {
		r.add(result.Notef(at, "Planned here, not in the workspace",
			"The state is the workspace's, but the variables and credentials are this run's."))
	}
	// Init has locked the providers that only the state needs, which are about to be served.
	return r.dropLockFile()
}

// hideLocalStates keeps init, which is always a first one here, from migrating them to the backend.
func (r *root) hideLocalStates() (restore func() error) {
	var hidden []string
	for _, name := range []string{stateFile, workspacesDir} {
		if path := filepath.Join(r.Runner.Dir, name); os.Rename(path, path+".hidden") == nil {
			hidden = append(hidden, path)
		}
	}
	return func() (err error) {
		for _, path := range hidden {
			err = errors.Join(err, os.Rename(path+".hidden", path))
		}
		return err
	}
}

// backendConfig makes the files absolute, and records the credentials among the values.
func (r *root) backendConfig() []string {
	config := slices.Clone(r.target.BackendConfig)
	for i, entry := range config {
		name, value, isValue := strings.Cut(entry, "=")
		if isValue && result.CredentialName(name) {
			r.options.Secrets.Add(value)
		}
		if !isValue {
			config[i] = r.target.path(entry)
			inputs, _ := r.loader.ReadInputs(config[i], true) // Terraform reports what is wrong with it
			for _, input := range inputs {
				given, _ := input.Attribute.Expr.Value(nil)
				values.CollectSecrets(r.options.Secrets, input.Name, given)
			}
		}
	}
	return config
}

// ranOnBackend is ran for a command whose errors with no place are about the backend.
func (r *root) ranOnBackend(diags terraform.Diagnostics, at result.Position, kind string) bool {
	advice := "Give this run access to the backend, or use --preview, which needs none. A partial configuration takes backend_config in the settings."
	switch {
	case isHosted(kind):
		advice = "Give this run a token for the host, as TF_TOKEN_<host>. Or judge the workspace's own plan with --plan, or use --preview."
	case kind == "" || kind == "local":
		advice = ""
	}
	for _, d := range diags {
		if !d.IsError() {
			continue
		}
		converted := r.convert(d)
		if d.Range == nil && at.File != "" {
			converted.File, converted.Line = at.File, at.Line
		}
		converted.Detail = strings.TrimSpace(converted.Detail + "\n\n" + advice)
		r.add(converted)
	}
	return !diags.HasErrors()
}

// findLocalState names the state file, if there is one. It makes sure that a missing
// file is not one that the mirror hides, since Terraform takes either for an empty state.
func (r *root) findLocalState(at result.Position) (found string, ok bool) {
	var initialised struct {
		Backend struct {
			Config struct {
				Path         string
				WorkspaceDir string `json:"workspace_dir"`
			}
		}
	}
	if content, err := os.ReadFile(filepath.Join(r.Runner.DataDir, stateFile)); err == nil {
		_ = json.Unmarshal(content, &initialised) // init has just written it
	}
	config := initialised.Backend.Config
	name := cmp.Or(config.Path, stateFile)
	if r.Subjects.Workspace != defaultWorkspace {
		name = filepath.Join(cmp.Or(config.WorkspaceDir, workspacesDir), r.Subjects.Workspace, stateFile)
	}
	original := fspath.Abs(r.tree.Dir, name)
	_, mirrored := os.Stat(fspath.Abs(r.Runner.Dir, name))
	_, err := os.Stat(original)
	switch {
	case mirrored != nil && err == nil:
		r.add(result.Errorf(at, "State is out of reach",
			"%s is outside the repository, or in .terraform. Give the backend its absolute path, with backend_config in the settings.", r.loader.Name(original)))
		return "", false
	case mirrored != nil && r.Subjects.Workspace != defaultWorkspace:
		r.add(result.Notef(at, "Workspace has no state", "There is no %s, so the workspace was planned from nothing.", r.loader.Name(original)))
	case mirrored == nil:
		return r.loader.Name(original), true
	}
	return "", true
}
