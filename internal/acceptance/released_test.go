package acceptance

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/settings"
)

// released holds what commit ec8963a offered and wrote. Unlike a golden file, it
// is never rewritten: today's program may add to it, and must keep all of it.
const released = "testdata/released"

func readReleased(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(released, name))
	must(t, err)
	return string(content)
}

func releasedLines(t *testing.T, name string) []string {
	return strings.Split(strings.TrimSpace(readReleased(t, name)), "\n")
}

// keeps compares two JSON objects on the fields that want has. The loose ones must be there, with any value.
func keeps(t *testing.T, want, got string, loose ...string) {
	t.Helper()
	var wanted, actual object
	must(t, json.Unmarshal([]byte(want), &wanted))
	must(t, json.Unmarshal([]byte(got), &actual))
	trimTo(wanted, actual, loose)
	if diff := cmp.Diff(wanted, actual); diff != "" {
		t.Errorf("-released +today:\n%s", diff)
	}
}

func trimTo(want, got any, loose []string) {
	switch got := got.(type) {
	case object:
		fields, _ := want.(object)
		for key := range got {
			if value, ok := fields[key]; !ok {
				delete(got, key)
			} else if slices.Contains(loose, key) {
				got[key] = value
			} else {
				trimTo(value, got[key], loose)
			}
		}
	case []any:
		items, _ := want.([]any)
		for i := range min(len(items), len(got)) {
			trimTo(items[i], got[i], loose)
		}
	}
}

var flagInHelp = regexp.MustCompile(`(?m)^ {2,6}(-\w, )?(--[\w-]+)( \S)?`)

func TestReleasedFlagsRemain(t *testing.T) {
	t.Parallel()
	s, asked, offered := newSandbox(t, ""), map[string]bool{}, map[string]bool{}
	for _, line := range releasedLines(t, "flags.txt") {
		if command := strings.Fields(line)[0]; !asked[command] {
			asked[command] = true
			for _, flag := range flagInHelp.FindAllStringSubmatch(s.run(0, command, "--help").said(), -1) {
				long := flag[2]
				if flag[3] != "" {
					long += " VALUE"
				}
				offered[command+" "+long], offered[command+" "+flag[1]+long] = true, true
			}
		}
		if !offered[line] {
			t.Errorf("stackgate %s is gone", line)
		}
	}
}

func TestReleasedInputsAndOutputsRemain(t *testing.T) {
	content, err := os.ReadFile("../../action.yml")
	must(t, err)
	var manifest struct {
		Inputs, Outputs map[string]struct{ Default string }
	}
	must(t, yaml.Unmarshal(content, &manifest))
	offered := map[string]bool{}
	for name, input := range manifest.Inputs {
		offered[strings.TrimSpace("input "+name+" "+input.Default)] = true
	}
	for name := range manifest.Outputs {
		offered["output "+name] = true
	}
	for _, line := range releasedLines(t, "action.txt") {
		if !offered[line] {
			t.Errorf("the Action's %s is gone, or has another default", line)
		}
	}
}

// An unknown name is an error, so a file that loads in silence has lost none.
func TestReleasedSettingsOpen(t *testing.T) {
	for _, name := range []string{"init.hcl", "everything.hcl"} {
		path, err := filepath.Abs(filepath.Join(released, name))
		must(t, err)
		if s, diags := settings.Load(path, name); len(diags) > 0 || len(s.Targets) == 0 {
			t.Errorf("%s gives %+v: %v", name, s, diags)
		}
	}
}

func TestReleasedResultsOpenWhole(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"result.json", "shard-1.json", "shard-2.json", "overridden.json"} {
		var r result.Result
		must(t, json.Unmarshal([]byte(readReleased(t, name)), &r))
		keeps(t, readReleased(t, name), string(encode(r)))
	}
	s := newSandbox(t, "-- 1.json --\n"+readReleased(t, "shard-1.json")+"-- 2.json --\n"+readReleased(t, "shard-2.json"))
	keeps(t, readReleased(t, "result.json"), s.run(1, "merge", "1.json", "2.json", "--format", "json").stdout.String())
}

func TestReleasedProjectGetsTheSameAnswers(t *testing.T) {
	t.Parallel()
	s := newSandbox(t, "")
	must(t, os.CopyFS(s.dir, os.DirFS(filepath.Join(released, "project"))))
	// Sentences may be reworded, and an id digests its message.
	keeps(t, readReleased(t, "result.json"), s.run(1, "check", "--format", "json").stdout.String(), "message", "id", "detail", "reason")

	// What policies see of a deferred resource is left out: knowing more or less of it corrects a result.
	inputs := strings.Split(strings.TrimSpace(s.run(0, "inspect").stdout.String()), "\n")
	inputs = slices.DeleteFunc(inputs, func(line string) bool { return strings.Contains(line, `"deferred":true`) })
	list := func(lines []string) string { return `{"subjects": [` + strings.Join(lines, ",") + `]}` }
	keeps(t, list(releasedLines(t, "inspect.jsonl")), list(inputs), "version")
}
