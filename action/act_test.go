package action

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stackgate/stackgate/action/internal/githubtest"
	"github.com/stackgate/stackgate/internal/testenv"
)

// otherActions stands in for GitHub's own actions, which act would have to download.
const otherActions = `
-- checkout/action.yml --
runs:
  using: composite
  steps:
    - {shell: bash, run: 'cp -R "$CHECKOUT/." .'}
-- upload-artifact/action.yml --
inputs: {name: {}, path: {}}
runs:
  using: composite
  steps:
    - {shell: bash, run: 'mkdir "$ARTIFACTS/${{ inputs.name }}" && cp "${{ inputs.path }}" "$_"'}
-- download-artifact/action.yml --
inputs: {pattern: {}, path: {}}
runs:
  using: composite
  steps:
    - {shell: bash, run: 'mkdir -p "${{ inputs.path }}" && cp -R "$ARTIFACTS"/${{ inputs.pattern }} "$_"'}
-- unused/action.yml --
runs:
  using: composite
  steps:
    - {shell: bash, run: exit 1}
-- unused/restore/action.yml --
runs:
  using: composite
  steps:
    - {shell: bash, run: exit 1}
-- unused/save/action.yml --
runs:
  using: composite
  steps:
    - {shell: bash, run: exit 1}
`

var usedAction = regexp.MustCompile(`uses: actions/([\w-]+)[\w/]*@(\S+)`)

// act runs the pull request's workflow on this machine, and returns its log.
func (w *world) act() (string, error) {
	t := w.t
	t.Helper()
	s, others := w.start(), testenv.Dir(t, otherActions)
	project, err := filepath.Abs("..")
	must(t, err)
	goEnv, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE").Output()
	must(t, err)
	caches := strings.Split(string(goEnv), "\n")

	args := []string{w.event, "--workflows", workflowFile, "--eventpath", s.payload, "--platform", "ubuntu-latest=-self-hosted",
		"--no-cache-server", "--no-skip-checkout", "--action-offline-mode", "--container-daemon-socket", "-", "--secret", "GITHUB_TOKEN=" + githubtest.Token,
		"--local-repository", "stackgate/stackgate@v1=" + project}
	args = append(args, "--local-repository", "actions/checkout@v5="+filepath.Join(others, "checkout"))
	for _, use := range usedAction.FindAllStringSubmatch(read(t, "../action.yml")+read(t, "../.github/workflows/sharded.yml"), -1) {
		dir := filepath.Join(others, use[1])
		if _, err := os.Stat(dir); err != nil {
			dir = filepath.Join(others, "unused")
		}
		args = append(args, "--local-repository", "actions/"+use[1]+"@"+use[2]+"="+dir)
	}
	for _, variable := range []string{
		"GITHUB_SERVER_URL=" + w.URL, "GITHUB_API_URL=" + w.APIURL, "GITHUB_REPOSITORY=" + githubtest.Repository,
		"CHECKOUT=" + s.workspace, "ARTIFACTS=" + t.TempDir(), "GOCACHE=" + caches[0], "GOMODCACHE=" + caches[1], "GOPROXY=off",
		"STACKGATE_RELEASES=" + w.URL + "/upstream",
	} {
		args = append(args, "--env", variable)
	}
	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, "act"), args...)
	cmd.Dir, cmd.Env = s.workspace, w.env
	log, err := cmd.CombinedOutput()
	if len(w.Comments) == 0 {
		t.Fatalf("nothing was posted: %v\n%s", err, log)
	}
	return string(log), err
}

// release publishes the program under test as v1.0.0, which is also v1.
func (w *world) release() {
	var archive bytes.Buffer
	zipped, _ := gzip.NewWriterLevel(&archive, gzip.NoCompression)
	files := tar.NewWriter(zipped)
	must(w.t, errors.Join(files.AddFS(os.DirFS(filepath.Dir(stackgate))), files.Close(), zipped.Close()))
	name, commit := "stackgate_1.0.0_"+runtime.GOOS+"_"+runtime.GOARCH+".tar.gz", w.Pull.Base.GetSHA()
	must(w.t, os.CopyFS(filepath.Join(w.GitRoot, "stackgate/stackgate"), fstest.MapFS{
		"info/refs":                              {Data: []byte(commit + "\trefs/tags/v1\n" + commit + "\trefs/tags/v1.0.0\n")},
		"releases/download/v1.0.0/" + name:       {Data: archive.Bytes()},
		"releases/download/v1.0.0/checksums.txt": {Data: fmt.Appendf(nil, "%x  %s\n", sha256.Sum256(archive.Bytes()), name)},
	}))
}

func TestActRunsTheAction(t *testing.T) {
	t.Parallel()
	const workflow = "\n-- " + workflowFile + ` --
on: pull_request
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - id: gate
        uses: stackgate/stackgate@v1
        with:
          on-unknown: block
          path: |
            one app
            another
      - if: always()
        run: echo "outputs=${{ steps.gate.outputs.verdict }},${{ steps.gate.outputs.blocking }}"
`
	w := open(t, policies+workflow, root("one app", "plain")+root("another", "${timestamp()}")+root("unnamed", "plain"))
	log, err := w.act()
	equal(t, "the job failed", err != nil, true)
	says(t, "log", log, "built from source", "outputs=fail,3")
	says(t, "comment", w.comment(), "Encrypt it.")
	equal(t, "checks", w.checks(), "stackgate: failure")
}

func TestActRunsTheShardedWorkflow(t *testing.T) {
	t.Parallel()
	caller := "\n-- .github/workflows/sharded.yml --\n" + read(t, "../.github/workflows/sharded.yml") + "-- " + workflowFile + ` --
on: pull_request
jobs:
  stackgate:
    uses: ./.github/workflows/sharded.yml
    with:
      shards: 2
      setup: echo TF_VAR_given=plain >>"$GITHUB_ENV"
`
	w := open(t, policies+caller, root("a", "fine")+root("b", "${var.given}")+`variable "given" {}`)
	w.release()
	log, err := w.act()
	equal(t, "the job failed", err != nil, true)
	says(t, "log", log, "shard 2/2", "!built from source")
	says(t, "comment", w.comment(), "Failed", "Encrypt it.", "in 2 units")
	equal(t, "checks", w.checks(), "stackgate: failure")
}
