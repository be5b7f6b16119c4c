package mirror

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/testenv"
)

const repository = `
-- outside.txt --
outside
-- repo/.git/HEAD --
-- repo/README --
readme
-- repo/build/old.zip --
old
-- repo/dist/keep --
-- repo/data/far.txt --
far
-- repo/modules/net/main.tf --
data "archive_file" "a" { output_path = "${path.module}/../../build/old.zip" }
data "archive_file" "b" { output_path = "${path.module}/../../dist/${var.name}.zip" }
-- repo/modules/linked/main.tf --
-- repo/envs/prod/main.tf --
module "net" { source = "../../modules/net" }
-- repo/envs/prod/terraform.tfstate --
state
-- repo/envs/prod/src/deep/app.py --
-- repo/envs/prod/.terraform/junk --
`

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mirrorOf(t testing.TB, top, workDir string) *Mirror {
	t.Helper()
	m, err := New(Options{Into: filepath.Join(t.TempDir(), "tree"), Loader: &config.Loader{Repository: top, WorkDir: workDir}})
	must(t, err)
	return m
}

func read(dir, name string) string {
	// Joining would resolve ".." by name, which the operating system does not.
	content, err := os.ReadFile(dir + "/" + name)
	if err != nil {
		return "missing"
	}
	return strings.TrimSpace(string(content))
}

func TestRelativePathsResolve(t *testing.T) {
	top := filepath.Join(testenv.Dir(t, repository), "repo")
	for _, limit := range []string{top, ""} {
		dir, err := mirrorOf(t, limit, top).Add(filepath.Join(top, "envs/prod"), nil)
		must(t, err)
		want := map[string]string{
			"terraform.tfstate": "state", "../../README": "readme", "../../data/far.txt": "far",
			".terraform/junk": "missing", "../../.git/HEAD": "missing", "../../../outside.txt": "missing",
		}
		if limit == "" {
			want["../../../outside.txt"] = "outside"
		}
		for name, content := range want {
			if got := read(dir, name); got != content {
				t.Errorf("top %q: %s is %q, want %q", limit, name, got, content)
			}
		}
	}
}

func TestWritesStayInTheMirror(t *testing.T) {
	top := filepath.Join(testenv.Dir(t, repository), "repo")
	must(t, os.Symlink("../../modules/linked", filepath.Join(top, "envs/prod/relative")))
	must(t, os.Symlink(filepath.Join(top, "README"), filepath.Join(top, "envs/prod/absolute")))
	before := testenv.Snapshot(t, top)
	dir, err := mirrorOf(t, top, top).Add(filepath.Join(top, "envs/prod"), nil)
	must(t, err)
	for _, name := range []string{
		"new.zip", "terraform.tfstate", "src/deep/app.py", "../new", "../../modules/net/out.zip",
		"../../build/old.zip", "../../dist/x.zip", "relative/main.tf", "absolute",
	} {
		must(t, os.WriteFile(dir+"/"+name, []byte("written"), 0o600))
	}
	if diff := cmp.Diff(before, testenv.Snapshot(t, top)); diff != "" {
		t.Error(diff)
	}
}

func TestOmitNeverRemovesAnOriginal(t *testing.T) {
	top := filepath.Join(testenv.Dir(t, repository), "repo")
	before := testenv.Snapshot(t, top)
	m := mirrorOf(t, top, top)
	for _, name := range []string{"envs/prod", "modules/net", "modules/linked"} {
		dir, err := m.Add(filepath.Join(top, name), func(name string) bool { return name == "main.tf" })
		must(t, err)
		if read(dir, "main.tf") != "missing" {
			t.Errorf("%s still has main.tf", name)
		}
		_, err = m.Add(filepath.Join(top, "modules/net"), nil)
		must(t, err)
	}
	if diff := cmp.Diff(before, testenv.Snapshot(t, top)); diff != "" {
		t.Error(diff)
	}
}

func TestLinksOutOfTheRepositoryAreNotFollowed(t *testing.T) {
	base := testenv.Dir(t, repository)
	top := filepath.Join(base, "repo")
	must(t, os.Symlink(base, filepath.Join(top, "envs/prod/out")))
	must(t, os.Symlink("loop", filepath.Join(top, "envs/prod/loop")))
	m := mirrorOf(t, top, top)
	dir, err := m.Add(filepath.Join(top, "envs/prod"), nil)
	must(t, err)
	if _, err := os.Readlink(filepath.Join(dir, "out")); err != nil {
		t.Errorf("the link was copied through: %v", err)
	}
	if _, err := m.Add(filepath.Join(top, "envs/prod/out"), nil); err == nil {
		t.Error("a directory outside was added")
	}
}

func TestWithoutARepositoryOnlyWhatIsAddedOrWrittenIsCopied(t *testing.T) {
	base := testenv.Dir(t, repository+"-- repo/envs/prod/tmp/other-mirror/secret --\n")
	prod := filepath.Join(base, "repo/envs/prod")
	must(t, os.Symlink(filepath.Join(base, "repo/data"), filepath.Join(prod, "data")))
	must(t, os.Symlink(filepath.Join(base, "outside.txt"), filepath.Join(prod, "outside")))
	m, err := New(Options{Into: filepath.Join(prod, "tmp/this-mirror"), Loader: &config.Loader{WorkDir: prod}})
	must(t, err)
	dir, err := m.Add(prod, nil)
	must(t, err)
	var copies []string
	must(t, filepath.WalkDir(m.into, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			copies = append(copies, m.Name(path))
		}
		return err
	}))
	if diff := cmp.Diff([]string{"../../build/old.zip", "main.tf", "src/deep/app.py", "terraform.tfstate"}, copies); diff != "" {
		t.Error(diff)
	}
	if got := read(dir, "data/far.txt"); got != "far" {
		t.Errorf("through the link: %s", got)
	}
}

func TestPastTheBudgetDirectoriesAreLinked(t *testing.T) {
	top := filepath.Join(testenv.Dir(t, repository), "repo")
	m := mirrorOf(t, top, top)
	m.entries = 0
	dir, err := m.Add(filepath.Join(top, "envs/prod"), nil)
	must(t, err)
	if _, err := os.Readlink(filepath.Join(dir, "src")); err != nil || read(dir, "src/deep/app.py") != "" {
		t.Errorf("src is not a working link: %v", err)
	}
	if _, err := os.Readlink(filepath.Join(dir, "terraform.tfstate")); err == nil {
		t.Error("the directory's own files are links")
	}
}

func TestNames(t *testing.T) {
	top := filepath.Join(testenv.Dir(t, repository), "repo")
	alias := filepath.Join(t.TempDir(), "alias")
	must(t, os.Symlink(top, alias))
	m := mirrorOf(t, alias, filepath.Join(alias, "envs"))
	dir, err := m.Add(filepath.Join(alias, "envs/prod"), nil)
	must(t, err)
	if got := m.Name(filepath.Join(dir, "../../README")); got != "../README" {
		t.Errorf("Name: %s", got)
	}
	if got := m.Path(filepath.Join(alias, "envs/prod")); got != dir {
		t.Errorf("Path: %s", got)
	}
	if got := m.Rewrite("open " + dir + "/x, then " + m.Path(top)); got != "open prod/x, then "+m.top {
		t.Errorf("Rewrite: %s", got)
	}
}

func BenchmarkOneOfAThousandRoots(b *testing.B) {
	var archive strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&archive, "-- roots/r%d/main.tf --\n", i)
	}
	top := testenv.Dir(b, archive.String())
	for b.Loop() {
		_, err := mirrorOf(b, top, top).Add(filepath.Join(top, "roots/r1"), nil)
		must(b, err)
	}
}
