package policysource

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/testenv"
)

const rule = "package main\n\nimport rego.v1\n\ndeny contains \"no\" if true\n"

// fetched returns a source's files, and its warning if it has one.
func fetched(t *testing.T, value string, opts Options) (folder *Folder, files []string, warning string) {
	t.Helper()
	folder, diags := Fetch(t.Context(), value, opts)
	if folder == nil {
		t.Fatalf("Fetch(%q): %v", value, diags)
	}
	t.Cleanup(func() { _ = folder.Close() })
	err := fs.WalkDir(os.DirFS(folder.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	if len(diags) > 0 {
		warning = diags[0].Detail
	}
	return folder, files, warning
}

// refused checks that a source is an error that says want and leaves nothing behind.
func refused(t *testing.T, value string, opts Options, want string) string {
	t.Helper()
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	folder, diags := Fetch(t.Context(), value, opts)
	if folder != nil || !result.HasErrors(diags) || !strings.Contains(diags[0].Detail, want) {
		t.Fatalf("Fetch(%q) = %v, %v; want an error with %q", value, folder, diags, want)
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
	return diags[0].Summary + diags[0].Detail
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

type entry struct {
	name, content, link string
	size                int64
}

func archive(t *testing.T, entries ...entry) []byte {
	t.Helper()
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	w := tar.NewWriter(zipped)
	for _, e := range entries {
		header := &tar.Header{Name: e.name, Size: max(e.size, int64(len(e.content))), Linkname: e.link, Typeflag: tar.TypeReg}
		if e.link != "" {
			header.Typeflag = tar.TypeSymlink
		}
		if err := w.WriteHeader(header); err != nil {
			t.Fatal(err)
		}
		_, _ = w.Write([]byte(e.content))
	}
	_, _ = w.Close(), zipped.Close()
	return out.Bytes()
}

func saved(t *testing.T, bundle []byte) Options {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "b.tar.gz"), bundle, 0o600); err != nil {
		t.Fatal(err)
	}
	return Options{WorkDir: dir}
}

func TestBundleBuiltByOPA(t *testing.T) {
	dir := testenv.Dir(t, `
-- src/main.rego --
package main

deny[msg] { msg := data.teams[_] }
-- src/teams/data.yaml --
[shipping]
`)
	build := exec.Command(testenv.Tool(t, "opa"), "build", "--v0-compatible", "-b", ".", "-o", "../b.tar.gz")
	build.Dir = filepath.Join(dir, "src")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	folder, files, warning := fetched(t, "./b.tar.gz", Options{WorkDir: dir})
	if !slices.Contains(files, "main.rego") || folder.Name != "b.tar.gz" || warning != "" {
		t.Errorf("got %v, named %q, warning %q", files, folder.Name, warning)
	}
	if got := read(t, folder.DataDir, "bundle-data.json"); got != `{"teams":["shipping"]}` {
		t.Errorf("data = %s", got)
	}
	if err := folder.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(folder.Dir); err == nil {
		t.Error("Close left the folder")
	}
}

func TestBundlePackedByHand(t *testing.T) {
	folder, files, _ := fetched(t, "b.tar.gz", saved(t, archive(t,
		entry{name: "./old.rego", content: "package main\ndeny[\"x\"] { true }"},
		entry{name: "./new.rego", content: rule},
		entry{name: "./._new.rego", content: "\x00\x05"},
		entry{name: "./same.rego", link: "new.rego"},
		entry{name: "./README.md", link: "../README.md"},
		entry{name: "./data.json", content: "\xef\xbb\xbf{\"a\": 1}"},
	)))
	if diff := cmp.Diff([]string{"data.json", "new.rego", "old.rego", "same.rego"}, files); diff != "" {
		t.Error(diff)
	}
	if got := read(t, folder.DataDir, "bundle-data.json"); got != `{"a":1}` {
		t.Errorf("data = %s", got)
	}
}

func TestBadBundles(t *testing.T) {
	good := archive(t, entry{name: "a.rego", content: rule})
	for want, bundle := range map[string][]byte{
		"not a gzipped tar": []byte("package main"),
		"cut off":           good[:len(good)-4],
		"leads out":         archive(t, entry{name: "../a.rego", content: rule}),
		"nothing inside":    archive(t, entry{name: "a.rego", link: "../../outside.rego"}),
		"twice":             archive(t, entry{name: "a.rego", content: rule}, entry{name: "/a.rego", content: rule}),
		"limit of 256 MiB":  archive(t, entry{name: "data.json", size: maxBytes + 1}),
		"delta bundle":      archive(t, entry{name: "patch.json", content: `{"data":[{"op":"remove","path":"/a"}]}`}),
		"data.json":         archive(t, entry{name: "data.json", content: `{"a":`}),
		"rego_parse_error": archive(t, entry{name: ".manifest", content: `{"rego_version":1}`},
			entry{name: "a.rego", content: "package main\ndeny[\"x\"] { true }"}),
	} {
		t.Run(want, func(t *testing.T) { refused(t, "b.tar.gz", saved(t, bundle), want) })
	}
	refused(t, "missing.tar.gz", Options{WorkDir: t.TempDir()}, "no such file")
	refused(t, "s3://bucket/policies", Options{}, "not a folder, a bundle")
}

func TestBundleURL(t *testing.T) {
	bundle := archive(t, entry{name: "a.rego", content: rule})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.RawQuery != "signature=canary-signature" {
			http.Error(w, "", http.StatusForbidden)
			return
		}
		_, _ = w.Write(bundle)
	}))
	defer server.Close()
	address := server.URL + "/b.tar.gz?signature=canary-signature"
	pin := fmt.Sprintf("&checksum=sha256:%x", sha256.Sum256(bundle))

	if _, _, warning := fetched(t, address, Options{}); !strings.HasSuffix(warning, pin) || strings.Contains(warning, "canary") {
		t.Errorf("warning = %q", warning)
	}
	if _, files, warning := fetched(t, address+pin, Options{}); len(files) != 1 || warning != "" {
		t.Errorf("got %v, warning %q", files, warning)
	}
	refused(t, address+"&checksum=sha256:"+strings.Repeat("0", 64), Options{}, "not the pinned one")
	refused(t, address+"&checksum=", Options{}, "64 hexadecimal")
	refused(t, server.URL+"/b.tar.gz", Options{}, "403")
}

func TestValues(t *testing.T) {
	for _, c := range []struct {
		value   string
		kind    kind
		display string
	}{
		{"policy", localFolder, ""},
		{`C:\policy`, localFolder, ""},
		{"./github.com/a/b", localFolder, ""},
		{"dist/b.tgz", localBundle, ""},
		{"github.com/a/b//p?ref=v1", gitRepository, ""},
		{"git@example.com:a/b.git//p?ref=v1", gitRepository, ""},
		{"git::ssh://git@example.com/a/b.git", gitRepository, ""},
		{"https://token@example.com/a.git?ref=v1", gitRepository, "https://example.com/a.git?ref=v1"},
		{"git::https://me:p/a@ss@example.com/a.git", gitRepository, "git::https://example.com/a.git"},
		{"https://example.com/b.tar.gz?sig=abc", remoteBundle, "https://example.com/b.tar.gz?sig=(sensitive)"},
		{"oci://localhost:5000/a@sha256:00", ociArtifact, ""},
		{"oci://example.com/a:v1@sha256:00", ociArtifact, ""},
		{"oci://me:pw@localhost:5000/a@sha256:00", ociArtifact, "oci://localhost:5000/a@sha256:00"},
	} {
		if c.display == "" {
			c.display = c.value
		}
		if kindOf(c.value) != c.kind || Display(c.value) != c.display {
			t.Errorf("%s: kind %d, shown as %s", c.value, kindOf(c.value), Display(c.value))
		}
	}
}
