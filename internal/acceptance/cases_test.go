package acceptance

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/stackgate/stackgate/internal/testenv"
)

type object = map[string]any

// header is described in the package's comment.
type header struct {
	About              string
	Setup, Args        []string
	Env                map[string]string
	Exit               int
	Evaluated, Changes object
	Units, Findings    []object
	Subjects           map[string][]object
	Says, Never, Skip  []string
}

func TestCases(t *testing.T) {
	runCases(t, "terraform", "", "*")
}

func TestCasesOnOpenTofu(t *testing.T) {
	runCases(t, "tofu", testenv.Tool(t, "tofu"), "stack", "state", "deferred")
}

func TestCasesOnOldestTerraform(t *testing.T) {
	runCases(t, "oldest", testenv.OldestTerraform(t), "stack", "root", "state", "deferred")
}

func runCases(t *testing.T, flavour, binary string, folders ...string) {
	t.Parallel()
	for _, folder := range folders {
		paths, _ := filepath.Glob(filepath.Join("testdata", folder, "*.txtar"))
		if len(paths) == 0 {
			t.Errorf("there are no cases in %s", folder)
		}
		for _, path := range paths {
			archive, want := readCase(t, path)
			if slices.Contains(want.Skip, flavour) {
				continue
			}
			t.Run(filepath.Base(filepath.Dir(path))+"/"+strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
				t.Parallel()
				t.Log(want.About)
				runCase(newSandbox(t, archive), want, flavour, binary)
			})
		}
	}
}

func readCase(t *testing.T, path string) (string, header) {
	archive, err := os.ReadFile(path)
	must(t, err)
	var want header
	decoder := json.NewDecoder(bytes.NewReader(txtar.Parse(archive).Comment))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&want); err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	return string(archive), want
}

func runCase(s *sandbox, want header, flavour, binary string) {
	for _, script := range want.Setup {
		if flavour == "oldest" {
			// A saved plan can only be read by the version that wrote it.
			script = "PATH='" + filepath.Dir(binary) + "':$PATH\n" + script
		}
		s.shell(script)
	}
	for name, value := range want.Env {
		s.env = append(s.env, name+"="+value)
	}
	args, command := slices.Clone(want.Args), want.Args[0]
	asJSON := (command == "check" || command == "query") && !slices.Contains(args, "--format")
	if asJSON {
		args = append(args, "--format", "json")
	}
	if binary != "" && (command == "check" || command == "inspect") {
		args = append(args, "--terraform", binary)
	}

	got := s.run(want.Exit, args...)
	for _, pattern := range want.Says {
		if !says(got.said(), pattern) {
			s.t.Errorf("never says /%s/:\n%s", pattern, got.said())
		}
	}
	for _, text := range want.Never {
		if strings.Contains(got.said(), text) {
			s.t.Errorf("says %q", text)
		}
	}
	if asJSON {
		checkResult(s.t, want, got.stdout.Bytes())
	} else if command == "inspect" {
		checkSubjects(s.t, want, got.stdout.Bytes())
	}
}

func checkResult(t *testing.T, want header, stdout []byte) {
	var got struct {
		Verdict            string
		Evaluated, Changes object
		Units, Findings    []object
	}
	must(t, json.Unmarshal(stdout, &got))
	if verdict := []string{"pass", "fail", "error"}[want.Exit]; got.Verdict != verdict {
		t.Errorf("verdict %q, want %q", got.Verdict, verdict)
	}
	if !matches(want.Evaluated, got.Evaluated, nil, nil) {
		t.Errorf("evaluated %v, want %v", got.Evaluated, want.Evaluated)
	}
	if !matches(want.Changes, got.Changes, nil, nil) {
		t.Errorf("changes %v, want %v", got.Changes, want.Changes)
	}
	compareRows(t, "unit", want.Units, got.Units)
	compareRows(t, "finding", want.Findings, got.Findings)
	seen := map[any]bool{nil: true, "": true}
	for _, finding := range got.Findings {
		if seen[finding["id"]] {
			t.Errorf("the id of %v is missing or repeats", finding)
		}
		seen[finding["id"]] = true
	}
}

func checkSubjects(t *testing.T, want header, stdout []byte) {
	got := map[string][]object{}
	for line := range bytes.Lines(stdout) {
		var subject struct {
			Kind  string
			Input object
		}
		must(t, json.Unmarshal(line, &subject))
		got[subject.Kind] = append(got[subject.Kind], subject.Input)
	}
	for kind, rows := range want.Subjects {
		compareRows(t, kind, rows, got[kind])
	}
}

// says also takes \{(?=[^{}]*A)(?=[^{}]*B), which Go's patterns lack: some object has both before its first nested one.
func says(text, pattern string) bool {
	parts := strings.Split(pattern, `(?=[^{}]*`)
	if parts[0] != `\{` {
		return regexp.MustCompile(pattern).MatchString(text)
	}
	return slices.ContainsFunc(regexp.MustCompile(`\{[^{}]*`).FindAllString(text, -1), func(object string) bool {
		return !slices.ContainsFunc(parts[1:], func(part string) bool { return !regexp.MustCompile("(" + part).MatchString(object) })
	})
}
