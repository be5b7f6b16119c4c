package policysource

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackgate/stackgate/internal/testenv"
)

// registry is the part of the OCI distribution protocol that push and pull use.
// Its repository "private" asks for a password.
type registry struct {
	host    string
	content sync.Map
}

func newRegistry(t *testing.T) *registry {
	t.Helper()
	r := &registry{}
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	r.host = server.Listener.Addr().String()
	return r
}

func (g *registry) put(content []byte) string {
	digest := fmt.Sprintf("sha256:%x", sha256.Sum256(content))
	g.content.Store(digest, content)
	return digest
}

func (g *registry) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if _, password, _ := r.BasicAuth(); strings.HasPrefix(r.URL.Path, "/v2/private/") && password != "canary-right" {
		w.Header().Set("WWW-Authenticate", `Basic realm="registry"`)
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	name := path.Base(r.URL.Path)
	switch content, found := g.content.Load(name); {
	case r.Method == http.MethodPost:
		w.Header().Set("Location", r.URL.Path+"upload")
		w.WriteHeader(http.StatusAccepted)
	case r.Method == http.MethodPut:
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Docker-Content-Digest", g.put(body))
		g.content.Store(name, body)
		w.WriteHeader(http.StatusCreated)
	case found:
		body := content.([]byte)
		w.Header().Set("Content-Type", "application/vnd.oci.image.manifest.v1+json")
		w.Header().Set("Content-Length", strconv.Itoa(len(body)))
		_, _ = w.Write(body)
	default:
		w.WriteHeader(http.StatusNotFound)
	}
}

// tagBundle stores a bundle as v1, and returns the digests of its manifest and layer.
func (g *registry) tagBundle(bundle []byte) (manifest, layer string) {
	layer = g.put(bundle)
	text := fmt.Appendf(nil, `{"schemaVersion":2,"layers":[{"mediaType":"application/vnd.oci.image.layer.v1.tar+gzip","digest":%q,"size":%d}]}`,
		layer, len(bundle))
	g.content.Store("v1", text)
	return g.put(text), layer
}

func TestOCIBundle(t *testing.T) {
	g := newRegistry(t)
	bundle := archive(t, entry{name: "/a.rego", content: rule}, entry{name: "/data.json", content: `{"a":1}`})
	manifest, layer := g.tagBundle(bundle)
	pinned := "oci://" + g.host + "/rules@" + manifest

	if _, _, warning := fetched(t, "oci://"+g.host+"/rules:v1", Options{}); !strings.HasSuffix(warning, pinned) {
		t.Errorf("warning = %q", warning)
	}
	folder, _, warning := fetched(t, pinned, Options{})
	if read(t, folder.Dir, "a.rego") != rule || folder.DataDir == "" || warning != "" {
		t.Errorf("got %+v, warning %q", folder, warning)
	}
	refused(t, "oci://"+g.host+"/rules:v2", Options{}, "not found")

	g.content.Store(layer, make([]byte, len(bundle)))
	refused(t, pinned, Options{}, "mismatch")
	other, _ := g.tagBundle(archive(t, entry{name: "/b.rego", content: rule}))
	swapped, _ := g.content.Load(other)
	g.content.Store(manifest, swapped)
	refused(t, pinned, Options{}, "mismatch")
}

func TestOCICredentials(t *testing.T) {
	g := newRegistry(t)
	g.tagBundle(archive(t, entry{name: "/a.rego", content: rule}))
	docker := testenv.Dir(t, fmt.Sprintf("-- config.json --\n{\"auths\": {%q: {\"auth\": %q}}}",
		g.host, base64.StdEncoding.EncodeToString([]byte("me:canary-right"))))
	fetched(t, "oci://"+g.host+"/private:v1", Options{Env: []string{"DOCKER_CONFIG=" + docker}})
	_, _, said := fetched(t, "oci://me:canary-right@"+g.host+"/private:v1", Options{})
	said += refused(t, "oci://me:canary-wrong@"+g.host+"/private:v1", Options{}, "docker login")
	if strings.Contains(said, "canary") {
		t.Errorf("a password is shown: %s", said)
	}
}

func TestPushedByConftest(t *testing.T) {
	g := newRegistry(t)
	push := exec.Command(testenv.Tool(t, "conftest"), "push", "--tls=false", g.host+"/rules:v1", "-p", "policy", "-d", "facts")
	push.Dir = testenv.Dir(t, "-- policy/a.rego --\n"+rule+"-- facts/teams/list.yaml --\nactive: [shipping]\n")
	push.Env = testenv.Env(t)
	if out, err := push.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	folder, files, _ := fetched(t, "oci://"+g.host+"/rules:v1", Options{})
	if diff := cmp.Diff([]string{"policy/a.rego"}, files); diff != "" {
		t.Error(diff)
	}
	if got := read(t, folder.DataDir, "teams", "list.yaml"); !strings.Contains(got, "shipping") {
		t.Errorf("data = %q", got)
	}
}
