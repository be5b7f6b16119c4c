package root

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/source"
	"github.com/stackgate/stackgate/engine/internal/state"
	"github.com/stackgate/stackgate/engine/internal/terraform"
	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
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
func workspace(t *source.Target) string {
	var selected []byte
	if path := filepath.Join(t.Path(t.Dir), ".terraform", "environment"); !t.Loader(false).Escapes(path) {
		selected, _ = text.ReadFile(path, 1<<10)
	}
	return cmp.Or(t.Workspace, process.Getenv(t.Env, "TF_WORKSPACE"), strings.TrimSpace(string(selected)))
}

func isLocal(backend *config.Backend) bool { return backend == nil || backend.Type == "local" }

func isHosted(backend *config.Backend) bool {
	return backend != nil && (backend.Type == "cloud" || backend.Type == "remote")
}

// readState learns which providers and types the state needs, whether it is empty, and its secrets.
func (d Dir) readState(ctx context.Context, tree *config.Tree, workspace string) (summary state.Summary, diags source.Diagnostics) {
	var at result.Position
	if tree.Backend != nil {
		at = hclfile.Position(tree.Backend.Range)
		if !diags.Add(d.connect(ctx, tree, at)...) {
			return summary, diags
		}
	}
	if isLocal(tree.Backend) {
		name, more := d.findLocalState(tree, workspace, at)
		if diags.Add(more...); name == "" {
			return summary, diags
		}
		at = result.Position{File: name}
	}
	output := d.Runner.State(ctx, func(content io.Reader) error { return summary.Add(content, d.target.Secrets) })
	d.keepOutputs(summary, nil)
	return summary, append(diags, d.explainBackend(tree, output, at)...)
}

// selectWorkspace returns the workspace's name, which is empty where only the host knows it.
func (d Dir) selectWorkspace(backend *config.Backend) string {
	name := workspace(d.target)
	if name != "" {
		d.Runner.ExtraEnv = append(d.Runner.ExtraEnv, "TF_WORKSPACE="+name)
	}
	if isHosted(backend) {
		// A remote run would be queued in the workspace, and could not be served our providers.
		d.Runner.ExtraEnv = append(d.Runner.ExtraEnv, "TF_FORCE_LOCAL_BACKEND=1")
		return name
	}
	return cmp.Or(name, defaultWorkspace)
}

// connect runs init, with the providers served so that it downloads none.
func (d Dir) connect(ctx context.Context, tree *config.Tree, at result.Position) source.Diagnostics {
	if diags := d.InstallProviders(ctx, Prepared{Tree: tree}); diags.Failed() {
		return diags
	}
	server, runner, diags := d.Serve(ctx, Prepared{Tree: tree}, false)
	if diags.Failed() {
		return diags
	}
	defer server.Close()
	if isLocal(tree.Backend) {
		runner.ExtraEnv = append(runner.ExtraEnv, "TF_WORKSPACE="+defaultWorkspace)
	} else if left, err := os.Stat(filepath.Join(d.Runner.Dir, stateFile)); err == nil && left.Size() > 0 {
		diags.Add(result.Warningf(at, "Local state was not read",
			"The plan is against this backend, but %s lies beside it. Move it there with terraform init -migrate-state, or remove it.", stateFile))
	}
	entries, problems := d.backendConfig()
	if !diags.Add(problems...) {
		return diags
	}
	restore := d.hideLocalStates()
	if !diags.Add(d.explainBackend(tree, runner.Init(ctx, terraform.InitOptions{BackendConfig: entries}), at)...) {
		return diags
	}
	if isHosted(tree.Backend) {
		diags.Add(result.Notef(at, "Planned here, not in the workspace",
			"The state is the workspace's, but the variables and credentials are this run's."))
	}
	// Init has locked the providers that only the state needs, which are about to be served.
	return append(diags, d.Failure("Cannot make a working copy", errors.Join(restore(), d.dropLockFile()))...)
}

// hideLocalStates keeps init, which is always a first one here, from migrating them to the backend.
func (d Dir) hideLocalStates() (restore func() error) {
	var hidden []string
	for _, name := range []string{stateFile, workspacesDir} {
		if path := filepath.Join(d.Runner.Dir, name); os.Rename(path, path+".hidden") == nil {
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

// backendConfig makes the files absolute and plain UTF-8, and records the credentials among the values.
func (d Dir) backendConfig() (entries []string, diags source.Diagnostics) {
	record := func(name string, v cty.Value) {
		values.CollectSecrets(d.target.Secrets, name, values.Marked(v, backendSecrets[name], false))
	}
	for i, entry := range d.target.BackendConfig {
		if name, value, isValue := strings.Cut(entry, "="); isValue {
			record(name, cty.StringVal(value))
			entries = append(entries, entry)
			continue
		}
		path := d.target.Path(entry)
		// Terraform would take a file whose lines end in CR for one comment, and plan against another state.
		file, problems := hclfile.Parse(path, d.Loader.Name(path))
		if !diags.Add(hclfile.Diagnostics(problems)...) {
			continue
		}
		for name, attribute := range config.NewBlock(&hcl.Block{Body: file.Body}).Attributes() {
			given, _ := attribute.Expr.Value(nil) // Terraform reports what is wrong with it
			record(name, given)
		}
		if info, err := os.Stat(path); err == nil && info.Size() != int64(len(file.Bytes)) {
			path = filepath.Join(d.Runner.TempDir, fmt.Sprint(i, "-", filepath.Base(path)))
			diags.Add(d.Failure("Cannot make a working copy", os.WriteFile(path, file.Bytes, 0o600))...)
		}
		entries = append(entries, path)
	}
	return entries, diags
}

// explainBackend is Explain for a command whose errors with no place are about the backend.
func (d Dir) explainBackend(tree *config.Tree, output terraform.Diagnostics, at result.Position) (diags source.Diagnostics) {
	advice := "Give this run access to the backend, or use --preview, which needs none. A partial configuration takes backend_config in the settings."
	switch {
	case isHosted(tree.Backend):
		advice = "Give this run a token for the host, as TF_TOKEN_<host>. Or judge the workspace's own plan with --plan, or use --preview."
	case isLocal(tree.Backend):
		advice = ""
	}
	for _, said := range output {
		if !said.IsError() {
			continue
		}
		converted := d.convert(tree, said)
		if said.Range == nil && at.File != "" {
			converted.File, converted.Line = at.File, at.Line
		}
		converted.Detail = strings.TrimSpace(converted.Detail + "\n\n" + advice)
		diags.Add(converted)
	}
	return diags
}

// findLocalState names the state file, if there is one. It makes sure that a missing
// file is not one that the mirror hides, since Terraform takes either for an empty state.
func (d Dir) findLocalState(tree *config.Tree, workspace string, at result.Position) (found string, diags source.Diagnostics) {
	var initialised struct {
		Backend struct {
			Config struct {
				Path         string
				WorkspaceDir string `json:"workspace_dir"`
			}
		}
	}
	if content, err := os.ReadFile(filepath.Join(d.Runner.DataDir, stateFile)); err == nil {
		_ = json.Unmarshal(content, &initialised) // init has just written it
	}
	local := initialised.Backend.Config
	name := cmp.Or(local.Path, stateFile)
	if workspace != defaultWorkspace {
		name = filepath.Join(cmp.Or(local.WorkspaceDir, workspacesDir), workspace, stateFile)
	}
	original := fspath.Abs(tree.Dir, name)
	_, mirrored := os.Stat(fspath.Abs(d.Runner.Dir, name))
	_, err := os.Stat(original)
	switch {
	case mirrored != nil && err == nil:
		diags.Add(result.Errorf(at, "State is out of reach",
			"%s is outside the repository, or in .terraform. Give the backend its absolute path, with backend_config in the settings.", d.Loader.Name(original)))
	case mirrored != nil && workspace != defaultWorkspace:
		diags.Add(result.Notef(at, "Workspace has no state", "There is no %s, so the workspace was planned from nothing.", d.Loader.Name(original)))
	case mirrored == nil:
		return d.Loader.Name(original), nil
	}
	return "", diags
}
