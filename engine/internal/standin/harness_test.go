package standin_test

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/providers"
	"github.com/stackgate/stackgate/engine/internal/standin"
	"github.com/stackgate/stackgate/engine/internal/terraform"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/testenv"
	"github.com/stackgate/stackgate/internal/testprovider"
)

// bench is a binary and an installer, as one run has them.
type bench struct {
	t         *testing.T
	binary    terraform.Binary
	env       []string
	installer *providers.Installer
}

func newBench(t *testing.T, path string, env []string) *bench {
	t.Helper()
	binary, err := (&terraform.Finder{Name: path, Env: env}).Find(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	b := &bench{t, binary, env, providers.NewInstaller(env)}
	t.Cleanup(b.installer.Close)
	return b
}

func terraformBench(t *testing.T) *bench {
	t.Helper()
	return newBench(t, testenv.Tool(t, "terraform"), testprovider.Env(t))
}

func onBoth(t *testing.T, test func(t *testing.T, b *bench)) {
	for _, name := range []string{"terraform", "tofu"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newBench(t, testenv.Tool(t, name), testprovider.Env(t)))
		})
	}
}

// root writes a root module that may use the probe and the sink.
func (b *bench) root(configuration string) string {
	dir := b.t.TempDir()
	b.rewrite(dir, configuration)
	return dir
}

func (b *bench) rewrite(dir, configuration string) {
	required := ""
	for name, source := range map[string]string{"probe": testprovider.Source, "sink": standin.SinkSource} {
		if strings.Contains(configuration, name+"_") {
			required += name + ` = { source = "` + source + "\" }\n"
		}
	}
	configuration += "\nterraform {\nrequired_providers {\n" + required + "}\n}\n"
	if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(configuration), 0o600); err != nil {
		b.t.Fatal(err)
	}
}

// outcome is what planning a root gave.
type outcome struct {
	t         *testing.T
	diags     terraform.Diagnostics
	changes   map[string]*tfjson.Change
	sunk      map[string]cty.Value
	arguments map[string]standin.Arguments
}

var typeLabel = regexp.MustCompile(`(?:resource|data|ephemeral) "(([a-z]+)_\w+)"`)

// config installs what the root uses.
func (b *bench) config(dir string, real bool) standin.Config {
	source, _ := os.ReadFile(filepath.Join(dir, "main.tf"))
	served := standin.Config{Real: real, Instances: strings.Count(string(source), `provider "`)}
	module, _ := (&config.Loader{WorkDir: dir}).Module(dir)
	served.Modules = []*config.Module{module}
	request := providers.Request{Binary: b.binary}
	for _, match := range typeLabel.FindAllStringSubmatch(string(source), -1) {
		served.Types = append(served.Types, match[1])
		switch match[2] {
		case "sink", "terraform":
		case "probe":
			request.Requirements = append(request.Requirements, providers.Requirement{Source: testprovider.Source})
		default:
			request.Requirements = append(request.Requirements, providers.Requirement{Source: "registry.terraform.io/hashicorp/" + match[2]})
		}
	}
	installed, err := b.installer.Install(b.t.Context(), request)
	if err != nil {
		b.t.Error(err)
	}
	for _, p := range installed {
		served.Providers = append(served.Providers, p)
	}
	return served
}

func (b *bench) preview(dir string) outcome { return b.serve(b.t.Context(), dir, b.config(dir, false)) }
func (b *bench) relay(dir string) outcome   { return b.serve(b.t.Context(), dir, b.config(dir, true)) }

// direct plans with providers that Terraform starts itself.
func (b *bench) direct(dir string) outcome {
	o, _ := b.plan(b.t.Context(), dir)
	_ = os.Remove(filepath.Join(dir, ".terraform.lock.hcl"))
	return o
}

func (b *bench) serve(ctx context.Context, dir string, config standin.Config) outcome {
	var mu sync.Mutex
	sunk := map[string]cty.Value{}
	config.Sink = func(key string, value cty.Value) {
		mu.Lock()
		defer mu.Unlock()
		sunk[key] = value
	}
	server, err := standin.Serve(ctx, config)
	if err != nil {
		b.t.Error(err)
		return outcome{t: b.t}
	}
	defer server.Close()
	o, planFile := b.plan(ctx, dir, server.Env())
	if o.sunk = sunk; !o.diags.HasErrors() {
		if o.arguments, err = server.Arguments(planFile); err != nil {
			b.t.Error(err)
		}
	}
	return o
}

func (b *bench) plan(ctx context.Context, dir string, extra ...string) (o outcome, planFile string) {
	runner := terraform.Runner{Binary: b.binary, Dir: dir, DataDir: b.t.TempDir(), Env: b.env, ExtraEnv: extra}
	o, planFile = outcome{t: b.t, changes: map[string]*tfjson.Change{}}, filepath.Join(runner.DataDir, "plan")
	if o.diags = runner.Init(ctx, terraform.InitOptions{}); o.diags.HasErrors() {
		return o, ""
	}
	if o.diags = runner.Plan(ctx, terraform.PlanOptions{Out: planFile}); o.diags.HasErrors() {
		return o, ""
	}
	var plan tfjson.Plan
	o.diags = append(o.diags, runner.Show(ctx, planFile, func(r io.Reader) error { return json.NewDecoder(r).Decode(&plan) })...)
	for _, change := range plan.ResourceChanges {
		o.changes[change.Address] = change.Change
	}
	return o, planFile
}

// apply leaves real state in the root.
func (b *bench) apply(dir string) {
	b.t.Helper()
	data := b.t.TempDir()
	for _, args := range [][]string{{"init"}, {"apply", "-auto-approve"}} {
		cmd := exec.Command(b.binary.Path, args...)
		cmd.Dir, cmd.Env = dir, append([]string{"TF_DATA_DIR=" + data}, b.env...)
		if out, err := cmd.CombinedOutput(); err != nil {
			b.t.Fatalf("%v\n%s", err, out)
		}
	}
	_ = os.Remove(filepath.Join(dir, ".terraform.lock.hcl"))
}

func (o outcome) ok() outcome {
	o.t.Helper()
	if o.diags.HasErrors() {
		o.t.Fatalf("the plan failed: %+v", o.diags)
	}
	return o
}

// says checks for a diagnostic of that severity that holds the text.
func (o outcome) says(severity, text string) {
	o.t.Helper()
	for _, d := range o.diags {
		if d.Severity == severity && strings.Contains(d.Summary+": "+d.Detail, text) {
			return
		}
	}
	o.t.Errorf("no %s says %q: %+v", severity, text, o.diags)
}

func (o outcome) acts(address string, want tfjson.Action) {
	o.t.Helper()
	if change := o.changes[address]; change == nil || len(change.Actions) != 1 || change.Actions[0] != want {
		o.t.Errorf("%s: got %+v, want %s", address, change, want)
	}
}

// plans compares an instance's planned value with JSON that has "?" for unknowns and no nulls.
func (o outcome) plans(address, wantJSON string) {
	o.t.Helper()
	var want any
	if err := json.Unmarshal([]byte(wantJSON), &want); err != nil {
		o.t.Fatal(err)
	}
	change := o.changes[address]
	if change == nil {
		o.t.Fatalf("%s was not planned", address)
	}
	if diff := cmp.Diff(want, overlay(change.After, change.AfterUnknown)); diff != "" {
		o.t.Errorf("%s (-want +got):\n%s", address, diff)
	}
}

func overlay(after, unknown any) any {
	if unknown == true {
		return "?"
	}
	switch after := after.(type) {
	case []any:
		marks, _ := unknown.([]any)
		for i := range marks {
			after[i] = overlay(after[i], marks[i])
		}
	case map[string]any:
		marks, _ := unknown.(map[string]any)
		for key := range marks {
			after[key] = overlay(after[key], marks[key])
		}
		for key := range after {
			if after[key] == nil {
				delete(after, key)
			}
		}
	}
	return after
}
