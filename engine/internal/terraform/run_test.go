package terraform

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stackgate/stackgate/internal/testenv"
)

func runner(t *testing.T, binary, archive string) Runner {
	t.Helper()
	return Runner{Binary: Binary{Path: binary}, Dir: testenv.Dir(t, archive), DataDir: t.TempDir(), TempDir: t.TempDir(), Env: testenv.Env(t)}
}

func eachBinary(t *testing.T, test func(t *testing.T, binary string)) {
	for name, binary := range map[string]string{
		"terraform": testenv.Tool(t, "terraform"), "tofu": testenv.Tool(t, "tofu"), "oldest": testenv.OldestTerraform(t),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, binary)
		})
	}
}

func TestPlanAndShow(t *testing.T) {
	eachBinary(t, func(t *testing.T, binary string) {
		r := runner(t, binary, `-- main.tf --
variable "size" { default = "default" }
resource "null_resource" "a" { triggers = { size = var.size } }
`)
		r.Env = append(r.Env, "TF_VAR_size=stray", "TF_CLI_ARGS_plan=-destroy", "TF_WORKSPACE=stray")
		r.TempDir = testenv.Dir(t, "-- "+strings.Repeat("long", 30)+"/x --\n") + "/" + strings.Repeat("long", 30)
		out := filepath.Join(t.TempDir(), "plan")
		var plan struct {
			Changes []struct {
				Change struct{ After json.RawMessage }
			} `json:"resource_changes"`
		}
		diags := r.Init(t.Context(), InitOptions{})
		diags = append(diags, r.Plan(t.Context(), PlanOptions{Out: out})...)
		diags = append(diags, r.Show(t.Context(), out, func(r io.Reader) error { return json.NewDecoder(r).Decode(&plan) })...)
		if diags.HasErrors() || len(plan.Changes) != 1 || !strings.Contains(string(plan.Changes[0].Change.After), `"default"`) {
			t.Fatalf("got %s, %v", plan, diags)
		}
	})
}

func TestDiagnosticsHavePlaces(t *testing.T) {
	eachBinary(t, func(t *testing.T, binary string) {
		planned := runner(t, binary, "-- a.tf --\n\noutput \"x\" { value = var.nope }\n").Plan(t.Context(), PlanOptions{Out: "plan"})
		if len(planned) != 1 || *planned[0].Range != (Range{"a.tf", Pos{2, 22, 22}, Pos{2, 30, 30}}) || !strings.Contains(planned[0].Detail, "nope") {
			t.Errorf("plan: %+v", planned)
		}
		for _, config := range []string{"locals { a = }", `module "m" { source = "./nowhere" }`} {
			r := runner(t, binary, "-- a.tf --\n\n"+config+"\n")
			for _, diags := range []Diagnostics{r.Get(t.Context()), r.Init(t.Context(), InitOptions{})} {
				if !diags.HasErrors() {
					t.Fatalf("%s: no error", config)
				}
				if last := diags[len(diags)-1]; last.Range == nil || last.Range.Filename != "a.tf" || last.Range.Start.Line != 2 || last.Detail == "" {
					t.Errorf("%s: %+v", config, diags)
				}
			}
		}
	})
}

func TestEveryFailureIsAnError(t *testing.T) {
	for body, want := range map[string]string{
		`echo '{"resource_changes": ['`:        "gave no usable answer",
		`echo '{}'; exit 1`:                    "show failed",
		`echo '{}'; kill -KILL $$`:             "was killed",
		`echo 'Error: Disk full' >&2; exit 1`:  "Disk full",
		`echo 'Warning: Only this' >&2; false`: "show failed",
	} {
		r := runner(t, script(t, t.TempDir(), "terraform", body), "")
		diags := r.Show(t.Context(), "plan", func(r io.Reader) error { return json.NewDecoder(r).Decode(new(struct{})) })
		if !diags.HasErrors() || !strings.Contains(fmt.Sprint(diags), want) {
			t.Errorf("%s: got %v", body, diags)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if diags := runner(t, testenv.Tool(t, "terraform"), "").Get(ctx); !diags.HasErrors() {
		t.Error("a cancelled command succeeded")
	}
}

func TestEnvironment(t *testing.T) {
	r := runner(t, script(t, t.TempDir(), "terraform", "env"), "")
	for _, name := range strings.Fields(`GITHUB_TOKEN GH_TOKEN INPUT_POLICY ACTIONS_RUNTIME_TOKEN ACTIONS_ID_TOKEN_REQUEST_TOKEN
		GITHUB_ENV GITHUB_OUTPUT GITHUB_PATH TF_CLI_ARGS TF_CLI_ARGS_init TF_LOG TF_LOG_PATH TF_DATA_DIR TF_REATTACH_PROVIDERS`) {
		r.Env = append(r.Env, name+"=withheld")
	}
	r.Env = append(r.Env, "AWS_PROFILE=kept", "TF_VAR_x=input")
	r.ExtraEnv = []string{"TF_VAR_y=extra"}
	for _, r.RootInputs = range []bool{false, true} {
		var env strings.Builder
		r.State(t.Context(), func(out io.Reader) error {
			_, err := io.Copy(&env, out)
			return err
		})
		for text, want := range map[string]bool{"withheld": false, "=kept": true, "=extra": true, "=input": r.RootInputs, "TMPDIR=" + r.TempDir: true} {
			if strings.Contains(env.String(), text) != want {
				t.Errorf("RootInputs %t: %q is there: %t", r.RootInputs, text, !want)
			}
		}
	}
}

func TestCacheDir(t *testing.T) {
	if dir, _ := CacheDir([]string{"HOME=/h", "STACKGATE_CACHE=/c"}); dir != "/c" {
		t.Errorf("got %s", dir)
	}
	if dir, _ := CacheDir([]string{"HOME=/h"}); !strings.HasPrefix(dir, "/h/") || filepath.Base(dir) != "stackgate" {
		t.Errorf("got %s", dir)
	}
	if dir, err := CacheDir(nil); err == nil {
		t.Errorf("got %s", dir)
	}
}
