package subjects

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/testenv"
)

// fixture is a root from testdata with the plan that a real binary made of it.
type fixture struct {
	*testing.T
	dir     string
	data    []byte
	secrets *result.Secrets
}

// planFixture plans testdata/<name>.txtar. A folder "old" in it is applied first, for the state.
func planFixture(t *testing.T, binary, name string) *fixture {
	t.Helper()
	archive, err := os.ReadFile(filepath.Join("testdata", name+".txtar"))
	if err != nil {
		t.Fatal(err)
	}
	return planArchive(t, binary, string(archive))
}

func planArchive(t *testing.T, binary, archive string) *fixture {
	t.Helper()
	f := &fixture{T: t, dir: testenv.Dir(t, archive), secrets: &result.Secrets{}}
	cmd := exec.Command("bash", "-ec", `
		if [ -d old ]; then (cd old; $0 init; $0 apply -auto-approve; mv terraform.tfstate ..); fi
		$0 init; $0 plan -out=tfplan; $0 show -json tfplan >plan.json`, testenv.Tool(t, binary))
	cmd.Dir, cmd.Env = f.dir, testenv.Env(t)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	var err error
	if f.data, err = os.ReadFile(filepath.Join(f.dir, "plan.json")); err != nil {
		t.Fatal(err)
	}
	f.sameAsSaved()
	f.secrets = &result.Secrets{}
	return f
}

func onBothBinaries(t *testing.T, name string, test func(*fixture)) {
	t.Parallel()
	for _, binary := range []string{"terraform", "tofu"} {
		t.Run(binary, func(t *testing.T) {
			t.Parallel()
			test(planFixture(t, binary, name))
		})
	}
}

func (f *fixture) tree(dir string) *config.Tree {
	f.Helper()
	tree, diags := (&config.Loader{WorkDir: f.dir}).Tree(filepath.Join(f.dir, dir), nil)
	if diags.HasErrors() {
		f.Fatal(diags)
	}
	return tree
}

type built struct {
	*testing.T
	*result.PlannedUnit
	providers []*result.Provider
}

func (f *fixture) parse() *planjson.Plan {
	f.Helper()
	plan, err := planjson.Parse(f.data, f.secrets)
	if err != nil {
		f.Fatal(err)
	}
	return plan
}

func (f *fixture) build(unit Unit) built {
	f.Helper()
	unit.Context, unit.Secrets, unit.Needs.Referrers = &result.Context{Target: "."}, f.secrets, true
	planned, providers := Build(f.parse(), unit)
	return built{f.T, planned, providers}
}

func (f *fixture) withFiles() built    { return f.build(Unit{Tree: f.tree(".")}) }
func (f *fixture) withoutFiles() built { return f.build(Unit{}) }

func (b built) resource(address string) *result.Resource {
	b.Helper()
	i := slices.IndexFunc(b.Resources, func(r *result.Resource) bool { return r.Address == address })
	if i < 0 {
		b.Fatalf("there is no %s", address)
	}
	return b.Resources[i]
}

// expect describes each of the wanted resources.
func (b built) expect(describe func(*result.Resource) string, want map[string]string) {
	b.Helper()
	got := map[string]string{}
	for address := range maps.Keys(want) {
		got[address] = describe(b.resource(address))
	}
	same(b.T, want, got)
}

func same[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func dotted(paths []result.Path) string {
	var texts []string
	for _, path := range paths {
		texts = append(texts, strings.ReplaceAll(strings.Trim(fmt.Sprint(path), "[]"), " ", "."))
	}
	return strings.Join(texts, " ")
}

// referrers lists the referrers, and ends in "?" if there may be more.
func referrers(r *result.Resource) string {
	var texts []string
	for _, from := range r.Referrers {
		texts = append(texts, strings.ReplaceAll(from.Address, "terraform_data.", ""))
	}
	slices.Sort(texts)
	texts = slices.Compact(texts)
	if r.ReferrersUnknown {
		texts = append(texts, "?")
	}
	return strings.Join(texts, " ")
}

func decode(t *testing.T, data []byte) (v map[string]any) {
	t.Helper()
	if err := json.Unmarshal(data, &v); err != nil {
		t.Fatal(err)
	}
	return v
}
