package action

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate"
)

// runShards lists the shards, runs each with its verdict, and returns the folder of their results.
func (w *world) runShards(verdicts ...result.Verdict) string {
	w.t.Helper()
	var matrix gate.Matrix
	must(w.t, json.Unmarshal([]byte(w.run(result.Pass, "mode=list", "shards=2").outputs["matrix"]), &matrix))
	equal(w.t, "shards", len(matrix.Include), len(verdicts))
	dir := w.t.TempDir()
	for i, entry := range matrix.Include {
		file := w.run(verdicts[i], "shard="+entry.Shard).outputs["result-file"]
		must(w.t, os.Rename(file, filepath.Join(dir, fmt.Sprint(i, ".json"))))
	}
	return dir
}

func TestShardsGiveOneCommentAndOneCheck(t *testing.T) {
	t.Parallel()
	w := open(t, policies+approvers+root("untouched", "plain"), root("a", "large")+root("b", "old")+root("c", "large"))
	dir := w.runShards(result.Fail, result.Fail)
	says(t, "requests before the merge", strings.Join(w.Requests, "\n"), "!POST", "!PATCH")
	merged := w.run(result.Fail, "mode=merge", "results="+dir)
	equal(t, "checks", w.checks(), "stackgate: failure")
	if diff := cmp.Diff(w.run(result.Fail).result, merged.result); diff != "" {
		t.Errorf("the merged result is not that of one run:\n%s", diff)
	}
	w.AddReview("lead", "APPROVED", overrideLine.FindString(w.comment())+" Agreed.")
	w.run(result.Pass, "mode=merge", "results="+dir)

	must(t, os.Rename(w.run(result.Error, "shard=2/2", "github-token=expired").outputs["result-file"], filepath.Join(dir, "1.json")))
	says(t, "summary", w.run(result.Error, "mode=merge", "results="+dir).summary, "contents: read", "!Shard is")
	must(t, os.Remove(filepath.Join(dir, "1.json")))
	says(t, "summary", w.run(result.Error, "mode=merge", "results="+dir).summary, "2/2")
	w.push("change", "-- README --\nWords.")
	says(t, "summary", w.run(result.Error, "mode=merge", "results="+dir).summary, "another commit")
	says(t, "summary", w.run(result.Error, "mode=merge", "results=nowhere").summary, "Every shard is missing")
	equal(t, "failed checks", strings.Count(w.checks(), "failure"), 6)
}

func TestShardsWithNothingAffected(t *testing.T) {
	t.Parallel()
	w := open(t, policies+root("untouched", "plain"), "-- README --\nWords.")
	w.run(result.Pass, "mode=merge", "results="+w.runShards(result.Pass))
	equal(t, "checks", w.checks(), "stackgate: success")
}
