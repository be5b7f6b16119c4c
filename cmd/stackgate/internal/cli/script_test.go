package cli

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/testenv"
)

var update = flag.Bool("update", false, "rewrite the expected files in the scripts")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"stackgate": func() { os.Exit(Main("v1.2.3")) }})
}

// TestScripts runs users' stories against the real command, Terraform and git.
func TestScripts(t *testing.T) {
	tools := testenv.Env(t)
	testscript.Run(t, testscript.Params{
		Dir:           "testdata",
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			ours, _, _ := strings.Cut(env.Getenv("PATH"), string(os.PathListSeparator))
			for _, entry := range tools {
				name, value, _ := strings.Cut(entry, "=")
				env.Setenv(name, value)
			}
			env.Setenv("PATH", ours+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("TMPDIR", t.TempDir())
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "commit": commit, "outline": outline, "replace": replace},
	})
}

// exits CODE ARG... runs stackgate, and tells a failure from an error.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code, err := 0, ts.Exec("stackgate", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// commit commits everything, in a new repository if need be.
func commit(ts *testscript.TestScript, _ bool, _ []string) {
	for _, command := range []string{"init -q -b main", "add -A", "commit -q --allow-empty -m change"} {
		ts.Check(ts.Exec("git", strings.Fields(command)...))
	}
}

// replace FILE OLD NEW edits a file.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	content := ts.ReadFile(args[0])
	if !strings.Contains(content, args[1]) {
		ts.Fatalf("%s has no %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(content, args[1], args[2])), 0o600))
}

// outline prints the JSON result on stdout as a line for each unit and finding.
func outline(ts *testscript.TestScript, _ bool, _ []string) {
	var r result.Result
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &r))
	line := func(words ...any) {
		_, _ = fmt.Fprintln(ts.Stdout(), strings.Join(strings.Fields(fmt.Sprintln(words...)), " "))
	}
	when := func(condition bool, word string) string { return map[bool]string{true: word}[condition] }
	count := func(name string, n int) string { return when(n > 0, name+"="+strconv.Itoa(n)) }
	line("verdict", r.Verdict)
	for _, u := range r.Units {
		c := u.Changes
		line("unit", u.Target, u.Deployment, u.Component, u.Status, count("add", c.Add), count("change", c.Change),
			count("remove", c.Remove), count("move", c.Move), count("forget", c.Forget), count("defer", c.Defer))
	}
	for _, f := range r.Findings {
		line(f.Outcome, f.Rule, f.Deployment, f.Component, f.Address, f.Action, fmt.Sprintf("%s:%d", f.File, f.Line),
			when(f.Blocking, "blocking"), when(f.Existing, "existing"), when(f.Waived, "waived"))
	}
	for _, d := range r.Diagnostics {
		if d.Severity != result.SeverityNote {
			line(d.Severity, d.Summary)
		}
	}
}
