package action

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	gh "github.com/google/go-github/v60/github"

	"github.com/stackgate/stackgate/action/internal/githubtest"
	"github.com/stackgate/stackgate/engine/result"
)

// publish has the Action publish a failed result as it is, by way of a merge.
func (w *world) publish(units []result.Unit, findings ...result.Finding) *step {
	w.t.Helper()
	dir := w.t.TempDir()
	content, err := json.Marshal(result.Result{
		FormatVersion: result.FormatVersion, Verdict: result.Fail, Commit: w.Pull.Head.GetSHA(),
		Units: append([]result.Unit{}, units...), Findings: findings, Diagnostics: []result.Diagnostic{},
	})
	must(w.t, err)
	must(w.t, os.WriteFile(filepath.Join(dir, "1.json"), content, 0o600))
	return w.run(result.Fail, "mode=merge", "results="+dir)
}

func fixable(address string, first, last int, text string) result.Finding {
	return result.Finding{
		Rule: "encrypted", Level: result.Mandatory, Outcome: result.OutcomeDeny, Blocking: true, Target: "app", Address: address,
		Message: "Encrypt it.", File: "app/main.tf", Line: first, Fix: &result.Fix{File: "app/main.tf", StartLine: first, EndLine: last, Text: text},
	}
}

func (w *world) suggested() string {
	var places []string
	for _, c := range w.ReviewComments {
		places = append(places, fmt.Sprintf("%s:%d-%d", c.GetPath(), c.GetStartLine(), c.GetLine()))
	}
	return strings.Join(places, " ")
}

func TestSuggestionsLieInTheDiffAndArePostedOnce(t *testing.T) {
	t.Parallel()
	file := func(inputs string) string { return root("app", strings.Fields(inputs)...) }
	w := open(t, file("a b c d e f g h i j"), file("a b c X Y f g h i Z"))
	// The test merge has every line two further down.
	w.push("main", strings.Replace(file("a b c d e f g h i j"), "--\n", "--\n# One\n# Two\n", 1))
	findings := []result.Finding{
		fixable("a.shared[0]", 13, 13, `input = "safe"`), fixable("a.shared[1]", 13, 13, `input = "safe"`),
		fixable("b.same_text", 16, 16, `input = "safe"`), fixable("c.overlaps", 16, 17, "overlaps"),
		fixable("d.lines", 30, 32, "a = <<E\n```\nE"), fixable("e.outside", 4, 4, "outside"), fixable("f.two_hunks", 19, 28, "across"), fixable("g.of_the_base", 1, 1, "base"),
	}
	findings[1].Fix.MayReplace = true
	const want = "app/main.tf:0-11 app/main.tf:0-14 app/main.tf:28-30"

	w.Faults = []*githubtest.Fault{{Method: "POST", Path: "/reviews", Times: 1, Status: 422}}
	says(t, "summary", w.publish(nil, findings...).summary, "The suggested changes could not be posted")
	w.Faults = []*githubtest.Fault{{Method: "POST", Path: "/reviews", Times: 1, Status: 502, Landed: true}}
	says(t, "summary", w.publish(nil, findings...).summary, "!could not be posted")
	equal(t, "suggestions", w.suggested(), want)
	says(t, "first", w.ReviewComments[0].GetBody(), "Encrypt it.", "may replace it", "\n```suggestion\ninput = \"safe\"\n```\n")
	says(t, "last", w.ReviewComments[2].GetBody(), "!may replace", "\n``````suggestion\na = <<E\n```\nE\n``````\n")
	says(t, "review", w.Reviews[0].GetBody(), "Another 3")
	says(t, "comment", w.comment(), "+outside", "+across")

	// Neither moved lines nor a second run post one again, but a stranger's copy of the marker counts for nothing.
	findings[2].Fix.StartLine, findings[2].Fix.EndLine = 17, 17
	w.publish(nil, findings...)
	equal(t, "suggestions of a second run", w.suggested(), want)
	w.ReviewComments[0].User = &gh.User{Login: gh.String("stranger")}
	w.publish(nil, findings...)
	equal(t, "suggestions after a copy", w.suggested(), want+" app/main.tf:0-11")
}

func TestLargeResultStaysWithinGitHubsLimits(t *testing.T) {
	t.Parallel()
	const size, deployments = 5000, 50
	change := "-- app/main.tf --\n" + strings.Repeat("# A line.\n", size)
	for i := range 600 {
		change += fmt.Sprintf("-- docs/%d.md --\nWords.\n", i)
	}
	w := open(t, "", change)
	w.Statusless = false
	for range 420 {
		w.ReviewComments = append(w.ReviewComments, &gh.PullRequestComment{Body: gh.String("Why?")})
	}
	units := make([]result.Unit, deployments)
	var findings []result.Finding
	for i := range size {
		u, address := &units[i%deployments], fmt.Sprint("terraform_data.r", i)
		u.Target, u.Deployment, u.Status = "app", fmt.Sprint("d", i%deployments), result.Planned
		action := result.Update
		if i%25 == 0 {
			action = result.Delete
		}
		u.ResourceChanges = append(u.ResourceChanges, result.ResourceChange{Address: address, Action: action})
		f := fixable(address, i+1, i+1, "# Mended.")
		f.Deployment = u.Deployment
		findings = append(findings, f)
	}
	for range 2 {
		w.Requests = nil
		w.publish(units, findings...)
		if t.Logf("%d requests", len(w.Requests)); len(w.Requests) > 40 {
			t.Errorf("%d requests: %q", len(w.Requests), w.Requests)
		}
		equal(t, "suggestions", len(w.ReviewComments), 420+50)
		// Writes are paced, so the second run is spared the check runs.
		w.Faults = []*githubtest.Fault{{Path: "/check-runs", Times: 1, Status: 403}}
	}
	equal(t, "deletes in the comment", strings.Count(w.comment(), "is **deleted**"), size/25)
	says(t, "comment", w.comment(), "5000 blocking findings", "findings not shown")
}

func TestRuleSuggestsWhereTheValueIsWritten(t *testing.T) {
	t.Parallel()
	const rule = "-- policy/set.rego --\npackage stackgate.resource.set\n\n" +
		`deny contains {"msg": "Encrypt it.", "attribute": "input", "set": "${safe}"} if input.after.input == "plain"`
	w := open(t, rule+root("infra/app", "${var.given}")+"variable \"given\" {}\n-- infra/app/terraform.tfvars --\ngiven = \"fine\"",
		"-- infra/app/terraform.tfvars --\ngiven = \"plain\" # Why.")
	for range 2 {
		s := w.run(result.Fail, "working-directory=infra", "policy=../policy")
		says(t, "SARIF", read(t, s.outputs["sarif-file"]), `"fixes"`, `"uri": "infra/app/terraform.tfvars"`)
		equal(t, "suggestions", w.suggested(), "infra/app/terraform.tfvars:0-1")
	}
	says(t, "suggestion", w.ReviewComments[0].GetBody(), "may replace it", "```suggestion\ngiven = \"$${safe}\" # Why.\n```")
	says(t, "comment", w.comment(), `-given = "plain" # Why.`, `+given = "$${safe}" # Why.`)
}
