package action

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/testenv"
)

var update = flag.Bool("update", false, "rewrite the golden file")

type manifestStep struct {
	ID  string
	Env map[string]string
}

type manifest struct {
	Inputs  map[string]struct{ Default string }
	Outputs map[string]struct{ Value string }
	Runs    struct{ Steps []manifestStep }
}

func readManifest(t *testing.T) (m manifest) {
	t.Helper()
	must(t, yaml.Unmarshal([]byte(read(t, "../action.yml")), &m))
	return m
}

func TestInputsAndOutputsArePinned(t *testing.T) {
	const golden = "testdata/interface.txt"
	m, manual := readManifest(t), read(t, "../docs/action.md")
	var got string
	for _, name := range slices.Sorted(maps.Keys(m.Inputs)) {
		got += strings.TrimSpace("input "+name+" "+m.Inputs[name].Default) + "\n"
		says(t, "docs/action.md", manual, "`"+name+"`")
	}
	for _, name := range slices.Sorted(maps.Keys(m.Outputs)) {
		got += "output " + name + "\n"
		says(t, "docs/action.md", manual, "`"+name+"`")
	}
	if *update {
		must(t, os.WriteFile(golden, []byte(got), 0o644))
	}
	if diff := cmp.Diff(read(t, golden), got); diff != "" {
		t.Errorf("workflows rely on these; if the change is meant, run with -update:\n%s", diff)
	}
}

func TestEveryFlagIsAnInput(t *testing.T) {
	m := readManifest(t)
	passed := m.Runs.Steps[slices.IndexFunc(m.Runs.Steps, func(s manifestStep) bool { return s.ID == "gate" })].Env
	// The steps before the program are the only readers of cache.
	want := []string{"cache"}
	new(inputs).flagSet().VisitAll(func(f *pflag.Flag) {
		want = append(want, f.Name)
		equal(t, f.Name, passed["INPUT_"+strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))], "${{ inputs."+f.Name+" }}")
	})
	slices.Sort(want)
	if diff := cmp.Diff(want, slices.Sorted(maps.Keys(m.Inputs))); diff != "" {
		t.Errorf("the flags and action.yml differ:\n%s", diff)
	}
}

func TestEveryOutputIsSet(t *testing.T) {
	t.Parallel()
	set := open(t, policies+root("app", "fine"), "").run(result.Pass).outputs
	declared := readManifest(t).Outputs
	equal(t, "outputs", len(set), len(declared))
	for name := range set {
		equal(t, name, declared[name].Value, "${{ steps.gate.outputs."+name+" }}")
	}
}

var documentedWorkflow = regexp.MustCompile("(?s)```ya?ml\n(.*?)```")

// workflows returns every workflow that the project ships or shows. Steps that
// stand alone in the docs are put into a job.
func workflows(t *testing.T) map[string]string {
	all := map[string]string{"init.yml": read(t, "../cmd/stackgate/internal/scaffold/files/workflow.yml")}
	says(t, "docs/action.md", read(t, "../docs/action.md"), all["init.yml"])
	for _, pattern := range []string{"../.github/workflows/*", "../*.md", "../docs/*.md", "../examples/*/*.md"} {
		files, _ := filepath.Glob(pattern)
		for _, file := range files {
			if filepath.Ext(file) != ".md" {
				all[filepath.Base(file)] = read(t, file)
			}
			for _, block := range documentedWorkflow.FindAllStringSubmatch(read(t, file), -1) {
				name := fmt.Sprintf("%s-%d.yml", filepath.Base(file), len(all))
				if strings.Contains(block[1], "jobs:") {
					all[name] = block[1]
				} else if strings.HasPrefix(block[1], "- ") && strings.Contains(block[1], "uses:") {
					all[name] = "on: pull_request\njobs:\n  gate:\n    runs-on: ubuntu-latest\n    steps:\n      " + strings.ReplaceAll(block[1], "\n", "\n      ")
				}
			}
		}
	}
	return all
}

func TestWorkflowsPassActionlint(t *testing.T) {
	t.Parallel()
	// With the Action and the reusable workflow made local, actionlint checks their inputs too.
	local := strings.NewReplacer("stackgate/stackgate@v1", "./", "stackgate/stackgate/.github/workflows/sharded.yml@v1", "./.github/workflows/sharded.yml")
	archive := "-- .git/HEAD --\n-- action.yml --\n" + read(t, "../action.yml")
	for name, content := range workflows(t) {
		archive += "\n-- .github/workflows/" + name + " --\n" + local.Replace(content)
		equal(t, name+": checkouts that keep no credentials", strings.Count(content, "persist-credentials: false"), strings.Count(content, "actions/checkout@"))
	}
	cmd := exec.Command(testenv.Tool(t, "actionlint"))
	cmd.Dir = testenv.Dir(t, archive)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v:\n%s", err, out)
	}
}

func TestOtherActionsArePinnedToCommits(t *testing.T) {
	files, _ := filepath.Glob("../.github/workflows/*")
	for _, file := range append(files, "../action.yml") {
		for _, use := range usedAction.FindAllStringSubmatch(read(t, file), -1) {
			equal(t, file+": length of the ref of "+use[1], len(use[2]), 40)
		}
	}
}
