package terraform

import (
	"archive/zip"
	"context"
	"encoding/json"
	"io"
	"os"
)

// InitOptions says what init sets up.
type InitOptions struct {
	// NoBackend leaves a configured backend alone.
	NoBackend bool
	// BackendConfig holds -backend-config values: key=value, or a file.
	BackendConfig []string
	// PluginDirs, if any, are the only places that providers are installed from.
	PluginDirs []string
}

// Init installs modules and providers, and connects to the backend.
func (r Runner) Init(ctx context.Context, opts InitOptions) Diagnostics {
	args := []string{"init", "-json", "-no-color", "-input=false", "-lock=false"}
	if opts.NoBackend {
		args = append(args, "-backend=false")
	}
	args = appendFlags(args, "-backend-config=", opts.BackendConfig)
	args = appendFlags(args, "-plugin-dir=", opts.PluginDirs)
	return r.runLog(ctx, r.withEarlyVariables(args...), nil)
}

// Get installs modules only, and lists them in modules/modules.json below DataDir.
func (r Runner) Get(ctx context.Context) Diagnostics {
	return r.run(ctx, r.withEarlyVariables("get", "-no-color"), discard)
}

// PlanOptions says what to plan.
type PlanOptions struct {
	// Out is the absolute path of the file that receives the binary plan.
	Out     string
	Destroy bool
	// RefreshOnly proposes no change.
	RefreshOnly bool
}

// Plan writes a binary plan.
func (r Runner) Plan(ctx context.Context, opts PlanOptions) Diagnostics {
	args := []string{"plan", "-json", "-no-color", "-input=false", "-lock=false", "-out=" + opts.Out}
	if opts.Destroy {
		args = append(args, "-destroy")
	}
	if opts.RefreshOnly {
		args = append(args, "-refresh-only")
	}
	diags := r.runLog(ctx, appendFlags(args, "-var-file=", r.VarFiles), nil)
	if !diags.HasErrors() && !wholePlan(opts.Out) {
		return append(diags, failure(r.Binary.Product()+" wrote no whole plan", "The disk that holds temporary files may be full. Free some space, or set TMPDIR."))
	}
	return diags
}

// wholePlan is needed because Terraform succeeds when it cannot write the end of the file.
func wholePlan(path string) bool {
	if archive, err := zip.OpenReader(path); err == nil {
		return archive.Close() == nil
	}
	// OpenTofu wraps an encrypted plan in JSON.
	content, err := os.ReadFile(path)
	return err == nil && json.Valid(content)
}

// Show streams the JSON form of a binary plan to read. What read took from it
// counts only if no error is returned: Terraform may fail halfway.
func (r Runner) Show(ctx context.Context, planFile string, read func(io.Reader) error) Diagnostics {
	return r.run(ctx, append(r.withEarlyVariables("show", "-json", "-no-color"), planFile), read)
}

// Query runs the list blocks of the root's .tfquery.hcl files, and hands each
// line of the JSON log that is not a diagnostic to read. The line is only valid during the call.
func (r Runner) Query(ctx context.Context, read func(line []byte) error) Diagnostics {
	return r.runLog(ctx, appendFlags([]string{"query", "-json", "-no-color"}, "-var-file=", r.VarFiles), read)
}

// State streams the backend's state to read, as Show does. It may be empty.
func (r Runner) State(ctx context.Context, read func(io.Reader) error) Diagnostics {
	return r.run(ctx, r.withEarlyVariables("state", "pull", "-no-color"), read)
}

// withEarlyVariables serves the commands that older releases run without variables.
func (r Runner) withEarlyVariables(args ...string) []string {
	if r.Binary.OpenTofu || r.Binary.AtLeast("1.15") {
		return appendFlags(args, "-var-file=", r.VarFiles)
	}
	return args
}

func appendFlags(args []string, flag string, values []string) []string {
	for _, value := range values {
		args = append(args, flag+value)
	}
	return args
}
