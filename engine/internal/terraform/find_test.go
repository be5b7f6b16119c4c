package terraform

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"

	"github.com/stackgate/stackgate/internal/testenv"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func script(t *testing.T, dir, name, body string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o700))
	return path
}

func TestFindRealBinaries(t *testing.T) {
	tofuOnly := t.TempDir()
	must(t, os.Symlink(testenv.Tool(t, "tofu"), filepath.Join(tofuOnly, "tofu")))
	for name, test := range map[string]struct {
		finder *Finder
		want   string
	}{
		"terraform first": {&Finder{Env: testenv.Env(t)}, "Terraform 1.15.5"},
		"then tofu":       {&Finder{Env: []string{"PATH=" + tofuOnly}}, "OpenTofu 1.11.5"},
		"by name":         {&Finder{Name: "tofu", Env: testenv.Env(t)}, "OpenTofu 1.11.5"},
		"by path":         {&Finder{Name: testenv.OldestTerraform(t)}, "Terraform 1.10.0"},
	} {
		binary, err := test.finder.Find(t.Context(), t.TempDir())
		if got := binary.Product() + " " + binary.Version; err != nil || got != test.want {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestFindLooksBehindWrappers(t *testing.T) {
	for _, name := range []string{"terraform", "tofu"} {
		dir := t.TempDir()
		script(t, dir, name, "exit 1")
		want := filepath.Join(dir, name+"-bin")
		must(t, os.Symlink(testenv.Tool(t, name), want))
		binary, err := (&Finder{Env: []string{"PATH=" + dir}}).Find(t.Context(), dir)
		if err != nil || binary.Path != want {
			t.Errorf("got %s, %v", binary.Path, err)
		}
	}
}

func TestFindAsksAShimInEachDirectory(t *testing.T) {
	finder := &Finder{Name: script(t, t.TempDir(), "shim", `read -r v <.terraform-version; echo "Terraform v$v"`)}
	for _, want := range []string{"1.12.0", "1.15.0"} {
		if binary, err := finder.Find(t.Context(), testenv.Dir(t, "-- .terraform-version --\n"+want)); binary.Version != want {
			t.Errorf("got %v, %v", binary, err)
		}
	}
}

func TestFindRefuses(t *testing.T) {
	dir := t.TempDir()
	for name, want := range map[string]string{
		script(t, dir, "old", "echo Terraform v1.9.8"):    "needs 1.10 or later",
		script(t, dir, "other", "echo Packer v1.12.0"):    "neither Terraform nor OpenTofu",
		script(t, dir, "broken", "echo oops >&2; exit 1"): "oops",
		"missing": "not on PATH",
	} {
		if _, err := (&Finder{Name: name}).Find(t.Context(), dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}

func TestWantedVersion(t *testing.T) {
	for content, want := range map[string]string{
		"1.12.1": "1.12.1",
		"\ufeff# pinned\r\n\r\nv1.14.0 # for stacks\r\n": "1.14.0",
		"latest\n":     defaultVersion,
		"1.5.7\n":      "needs 1.10 or later",
		"min-required": "no exact version",
		"../../x":      "no exact version",
		"":             "no exact version",
	} {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, versionFile), []byte(content), 0o600))
		v, err := wantedVersion(filepath.Join(dir, "envs", "prod"))
		if got := fmt.Sprint(v, err); !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", content, got, want)
		}
	}
}

// releaseSite serves one signed release. tamper may change its files first.
func releaseSite(t *testing.T, tamper func(files map[string][]byte)) (releaseSource, *httptest.Server) {
	t.Helper()
	var archive, signature, key bytes.Buffer
	zipped := zip.NewWriter(&archive)
	program, err := zipped.Create("terraform")
	must(t, err)
	fmt.Fprint(program, "#!/bin/sh\necho Terraform v1.12.1\n")
	must(t, zipped.Close())

	sums := fmt.Sprintf("%x  t.zip\n", sha256.Sum256(archive.Bytes()))
	signer, err := openpgp.NewEntity("test", "", "test@example.invalid", &packet.Config{Algorithm: packet.PubKeyAlgoEdDSA})
	must(t, err)
	must(t, openpgp.DetachSign(&signature, signer, strings.NewReader(sums), nil))
	armored, err := armor.Encode(&key, openpgp.PublicKeyType, nil)
	must(t, err)
	must(t, signer.Serialize(armored))
	must(t, armored.Close())

	files := map[string][]byte{
		"t.zip": archive.Bytes(), "t_SHA256SUMS": []byte(sums), "t_SHA256SUMS.sig": signature.Bytes(),
		"index.json": fmt.Appendf(nil, `{"name": "terraform", "version": "1.12.1", "shasums": "t_SHA256SUMS", "shasums_signature": "t_SHA256SUMS.sig",
			"builds": [{"os": %q, "arch": %q, "filename": "t.zip", "url": "/terraform/1.12.1/t.zip"}]}`, runtime.GOOS, runtime.GOARCH),
	}
	tamper(files)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		content, ok := files[strings.TrimPrefix(r.URL.Path, "/terraform/1.12.1/")]
		if !ok {
			http.NotFound(w, r)
			return
		}
		if strings.HasSuffix(r.URL.Path, ".json") {
			w.Header().Set("Content-Type", "application/json")
		}
		w.Write(content)
	}))
	t.Cleanup(site.Close)
	return releaseSource{url: site.URL, publicKey: key.String()}, site
}

func TestDownloadIsCached(t *testing.T) {
	source, site := releaseSite(t, func(map[string][]byte) {})
	dir := testenv.Dir(t, "-- .terraform-version --\n1.12.1\n")
	env := []string{"STACKGATE_CACHE=" + t.TempDir()}
	for range 2 {
		binary, err := (&Finder{Env: env, source: source}).Find(t.Context(), dir)
		if err != nil || binary.Version != "1.12.1" {
			t.Fatalf("got %v, %v", binary, err)
		}
		site.Close()
	}
}

func TestDownloadIsVerified(t *testing.T) {
	for file, want := range map[string]string{"t.zip": "signed checksum", "t_SHA256SUMS": "signature"} {
		source, _ := releaseSite(t, func(files map[string][]byte) { files[file] = append(files[file], '\n') })
		cache := t.TempDir()
		finder := &Finder{Env: []string{"STACKGATE_CACHE=" + cache}, source: source}
		_, err := finder.Find(t.Context(), testenv.Dir(t, "-- .terraform-version --\n1.12.1\n"))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", file, err)
		}
		if left, _ := filepath.Glob(filepath.Join(cache, "terraform", "*", "*", "*")); len(left) > 0 {
			t.Errorf("%s: left %v", file, left)
		}
	}
}
