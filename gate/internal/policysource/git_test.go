package policysource

import (
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/testenv"
)

// library is a repository whose tag v1 has one policy, and whose main has two.
type library struct {
	dir, first, second string
	opts               Options
}

func newLibrary(t *testing.T) *library {
	t.Helper()
	l := &library{opts: Options{WorkDir: t.TempDir(), Env: testenv.Env(t)}, dir: testenv.Dir(t, `
-- README.md --
-- rules/.gitattributes --
*.rego export-ignore
-- rules/a.rego --
package main
-- rules/b.rego --
package main
`)}
	l.git(t, "init", "-b", "main")
	l.git(t, "add", "README.md", "rules/.gitattributes", "rules/a.rego")
	l.git(t, "commit", "-m", "first")
	l.git(t, "tag", "-a", "-m", "v1", "v1")
	l.git(t, "add", ".")
	l.git(t, "commit", "-m", "second")
	l.git(t, "update-server-info")
	l.first, l.second = l.git(t, "rev-parse", "HEAD~"), l.git(t, "rev-parse", "HEAD")
	return l
}

func (l *library) git(t *testing.T, args ...string) string {
	t.Helper()
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = l.dir, l.opts.Env
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("git %v: %v: %s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// serve returns the host of git's own HTTP server, which asks for a password.
func (l *library) serve(t *testing.T) string {
	t.Helper()
	backend := &cgi.Handler{
		Path: filepath.Join(l.git(t, "--exec-path"), "git-http-backend"),
		Env:  []string{"GIT_PROJECT_ROOT=" + l.dir, "GIT_HTTP_EXPORT_ALL=1"},
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "canary-right" {
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func TestGitRefs(t *testing.T) {
	l := newLibrary(t)
	host := l.serve(t)
	l.opts.Secrets = &result.Secrets{}
	for query, want := range map[string]string{
		"": l.second, "?ref=main": l.second, "?ref=v1": l.first, "?ref=" + l.first[:9]: l.first, "?ref=" + l.first: l.first,
	} {
		folder, files, warning := fetched(t, "git::http://me:canary-right@"+host+"/.git//rules"+query, l.opts)
		if folder.Pin != want || !slices.Contains(files, "a.rego") || slices.Contains(files, "b.rego") != (want == l.second) {
			t.Errorf("%q: got %v at %s", query, files, folder.Pin)
		}
		pinned := "git::http://" + host + "/.git//rules?ref=" + want
		if strings.HasSuffix(warning, pinned) == (query == "?ref="+want) || strings.Contains(warning, "canary") {
			t.Errorf("%q: warning = %q", query, warning)
		}
		if folder.Name != host+"/.git/rules" {
			t.Errorf("name = %q", folder.Name)
		}
	}
	if !slices.Contains(l.opts.Secrets.Values(), "canary-right") {
		t.Error("the password was not recorded as a secret")
	}
	if said := refused(t, "http://me:canary-wrong@"+host+"/.git", l.opts, "Authentication failed"); strings.Contains(said, "canary") {
		t.Errorf("the password is shown: %s", said)
	}
}

func TestGitOnAPlainWebServer(t *testing.T) {
	l := newLibrary(t)
	server := httptest.NewServer(http.FileServer(http.Dir(l.dir)))
	defer server.Close()
	_, files, _ := fetched(t, server.URL+"/.git?ref="+l.first, l.opts)
	if diff := cmp.Diff([]string{"README.md", "rules/.gitattributes", "rules/a.rego"}, files); diff != "" {
		t.Error(diff)
	}
}

func TestBadGitSources(t *testing.T) {
	l := newLibrary(t)
	absent := strings.Repeat("a", 40)
	// A branch that is named like a commit must not stand in for it.
	l.git(t, "update-ref", "refs/heads/"+absent, "HEAD")
	l.git(t, "update-index", "--add", "--cacheinfo", "160000,"+l.first+",rules/vendor")
	l.git(t, "commit", "-m", "submodule")
	for rest, want := range map[string]string{
		"?ref=v2":                             "couldn't find remote ref",
		"?ref=" + absent:                      "no commit " + absent,
		"?ref=" + l.git(t, "rev-parse", "v1"): "is not a commit",
		"?ref=--upload-pack=true":             "not a commit, tag or branch",
		"?tag=v1":                             `"tag" is not known`,
		"//nothing?ref=v1":                    `no folder "nothing"`,
		"//../elsewhere":                      "leads out",
		"//rules":                             "vendor is a submodule",
	} {
		t.Run(want, func(t *testing.T) { refused(t, "file://"+filepath.ToSlash(l.dir)+rest, l.opts, want) })
	}
}
