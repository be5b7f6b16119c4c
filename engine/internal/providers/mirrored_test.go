package providers

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stackgate/stackgate/engine/internal/terraform"
	"github.com/stackgate/stackgate/internal/testenv"
)

func TestMirroredChoosesAsInitDoes(t *testing.T) {
	const source = "stackgate.invalid/test/probe"
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"a/1.2.0", "a/1.10.0", "a/2.0.0", "b/1.11.0", "beta/1.0.0", "beta/1.1.0-beta"} {
		mirror, version, _ := strings.Cut(name, "/")
		folder := filepath.Join(dir, mirror, source, version, platform)
		if err := os.MkdirAll(folder, 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(folder, "terraform-provider-probe"), nil, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	mirror := func(name, more string) string {
		return fmt.Sprintf("filesystem_mirror {\npath = %q\n%s\n}\n", filepath.Join(dir, name), more)
	}
	for _, c := range []struct{ methods, constraint, want string }{
		{mirror("a", ""), "", "2.0.0"},
		{mirror("a", ""), "~> 1.2", "1.10.0"},
		{mirror("a", ""), "~> 1.2.0", "1.2.0"},
		{mirror("a", "") + mirror("b", ""), ">= 1, < 2", "1.11.0"},
		{mirror("a", `exclude = ["stackgate.invalid/*/*"]`) + mirror("b", ""), "", "1.11.0"},
		{mirror("a", "") + "direct {\nexclude = [\"stackgate.invalid/test/*\"]\n}\n", "!= 2.0.0", "1.10.0"},
		// These are left to init.
		{mirror("a", ""), "~> 1", ""},
		{mirror("a", ""), "3.0.0", ""},
		{mirror("a", "") + "direct {}\n", "", ""},
		{mirror("a", `include = ["test/probe"]`), "", ""},
		{mirror("beta", ""), "", ""},
	} {
		settings := filepath.Join(dir, "terraformrc")
		if err := os.WriteFile(settings, []byte("provider_installation {\n"+c.methods+"}\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		env := append(testenv.Env(t), "TF_CLI_CONFIG_FILE="+settings)
		binary := terraform.Binary{Path: testenv.Tool(t, "terraform")}
		wants, err := resolve(Request{Binary: binary, Requirements: []Requirement{{Source: source, Constraints: []string{c.constraint}}}}, env)
		if err != nil {
			t.Fatal(err)
		}
		ours, ok := mirrored(wants[0], env)
		if ours.Version != c.want && (ok || c.want != "") {
			t.Errorf("%q in %s: got %q, want %q", c.constraint, c.methods, ours.Version, c.want)
		}
		if !ok {
			continue
		}
		root := &initRoot{binary: binary, env: env, wants: wants}
		theirs, err := root.install(t.Context())
		if root.remove(); err != nil || theirs[wants[0].key].File != ours.File {
			t.Errorf("%q in %s: init chose %+v, %v", c.constraint, c.methods, theirs, err)
		}
		if wants[0].lock.Hashes = []string{"h1:other"}; func() bool { _, ok := mirrored(wants[0], env); return ok }() {
			t.Error("a lock file's hashes were not checked")
		}
	}
}
