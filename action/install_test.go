package action

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stackgate/stackgate/internal/testenv"
)

// install runs one step of scripts/install-action, and returns its outputs.
func install(t *testing.T, env []string, args ...string) (map[string]string, error) {
	t.Helper()
	script, err := filepath.Abs("../scripts/install-action")
	must(t, err)
	temp := t.TempDir()
	cmd := exec.Command("bash", append([]string{script}, args...)...)
	cmd.Dir = temp
	cmd.Env = append(append(testenv.Env(t), env...), "RUNNER_TEMP="+temp, "GITHUB_OUTPUT="+filepath.Join(temp, "output"),
		"RUNNER_OS="+map[string]string{"darwin": "macOS"}[runtime.GOOS], "RUNNER_ARCH="+runtime.GOARCH)
	out, err := cmd.CombinedOutput()
	t.Logf("%q: %s", args, out)
	return outputsIn(t, filepath.Join(temp, "output")), err
}

func TestCachesAreNotSavedUnderAnotherRef(t *testing.T) {
	t.Parallel()
	for env, want := range map[string]string{
		"GITHUB_EVENT_NAME=push":                 "true true",
		"GITHUB_EVENT_NAME=pull_request":         "true true",
		"GITHUB_EVENT_NAME=pull_request_target":  "true ",
		"GITHUB_EVENT_NAME=workflow_run":         "true ",
		"GITHUB_EVENT_NAME=push USE_CACHE=false": " ",
	} {
		outputs, err := install(t, strings.Fields(env), "locate")
		must(t, err)
		equal(t, env+": restore and save", outputs["restore"]+" "+outputs["save"], want)
	}
}

func TestActionFindsItselfByItsPath(t *testing.T) {
	t.Parallel()
	const ours, enterprise = "stackgate/stackgate", "https://git.example.com"
	for _, tc := range []struct{ server, path, want string }{
		{"https://github.com", "/w/_actions/" + ours + "/v1.2.3", "https://github.com/" + ours + " v1.2.3 "},
		{"https://github.com", `D:\a\_actions\me\fork\topic\x`, "https://github.com/me/fork topic/x "},
		{enterprise, "/w/_actions/" + ours + "/v1/", enterprise + "/" + ours + " v1 https://github.com/" + ours},
		{enterprise, "/w/_actions/me/fork/v1", enterprise + "/me/fork v1 "},
	} {
		env := []string{"GITHUB_EVENT_NAME=push", "ACTION_REPOSITORY=outer/action", "ACTION_REF=v9", "GITHUB_SERVER_URL=" + tc.server, "ACTION_PATH=" + tc.path}
		outputs, err := install(t, env, "locate")
		must(t, err)
		equal(t, tc.path, outputs["origin"]+" "+outputs["ref"]+" "+outputs["upstream"], tc.want)
	}
}

// The release is of a program that only prints its version: the scripts are what is tested.
func TestReleaseIsInstalledForItsRefs(t *testing.T) {
	t.Parallel()
	project := testenv.Dir(t, "-- LICENSE --\n-- go.mod --\nmodule stackgate\n-- cmd/stackgate/main.go --\n"+
		"package main\nvar version string\nfunc main() { print(version) }\n-- scripts/release --\n"+read(t, "../scripts/release"))
	w := &world{t: t, env: testenv.Env(t)}
	for _, command := range []string{
		"init --initial-branch=main", "commit --allow-empty -m Unbuilt", "tag v1.0.0", "commit --allow-empty -m Released",
		"tag -a -m Released v1.2.3", "tag v1", "commit --allow-empty -m Later", "update-server-info",
	} {
		w.git(project, strings.Fields(command)...)
	}
	dist := filepath.Join(project, ".git/releases/download/v1.2.3")
	if out, err := exec.Command("bash", filepath.Join(project, "scripts/release"), "v1.2.3", dist, runtime.GOOS+"/"+runtime.GOARCH).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	origin := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(project, ".git"))))
	defer origin.Close()
	archive := "stackgate_1.2.3_" + runtime.GOOS + "_" + runtime.GOARCH + ".tar.gz"

	for _, ref := range []string{"v1.2.3", "v1", w.git(project, "rev-parse", "v1")} {
		poisoned := testenv.Dir(t, "-- stackgate --\n#!/bin/sh\n-- "+archive+" --\nforged")
		_, err := install(t, nil, "download", poisoned, origin.URL, ref)
		must(t, err)
		version, _ := exec.Command(filepath.Join(poisoned, "stackgate")).CombinedOutput()
		equal(t, ref, string(version), "v1.2.3")
	}
	bin := t.TempDir()
	_, err := install(t, nil, "download", bin, origin.URL+"/without-releases", "v1", origin.URL)
	must(t, err)
	version, _ := exec.Command(filepath.Join(bin, "stackgate")).CombinedOutput()
	equal(t, "the version from upstream", string(version), "v1.2.3")
	for _, ref := range []string{"", "main", "v1.0.0", w.git(project, "rev-parse", "main")} {
		outputs, err := install(t, nil, "download", t.TempDir(), origin.URL, ref)
		must(t, err)
		equal(t, ref+" is built", outputs["build"], "true")
	}
	must(t, os.WriteFile(filepath.Join(dist, archive), []byte("forged"), 0o600))
	if outputs, err := install(t, nil, "download", t.TempDir(), origin.URL, "v1"); err == nil || outputs["build"] != "" {
		t.Error("an archive that does not match its checksum is no failure")
	}
}
