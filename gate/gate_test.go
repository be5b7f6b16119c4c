package gate

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/verdict"
	"github.com/stackgate/stackgate/internal/settings"
	"github.com/stackgate/stackgate/internal/testenv"
)

const (
	savedPlan = `-- plan.json --
{"resource_changes": [{"address": "terraform_data.a", "mode": "managed", "type": "terraform_data", "name": "a",
  "change": {"actions": ["create"], "before": null, "after": {"input": 1}, "after_unknown": {}}}]}
`
	waiver = `-- .stackgate.hcl --
waiver {
  rule    = "strict"
  address = "*"
  reason  = "Because."
  expires = "2030-01-31"
}
`
	strictPolicy = `-- policy/strict.rego --
package stackgate.resource.strict

deny contains data.message if input.after.input == 1
-- facts/data.json --
{"message": "From the trusted data."}
`
)

func planOptions(t *testing.T, archive string) Options {
	return Options{Plan: "plan.json", Data: []string{"facts"}, Dir: testenv.Dir(t, savedPlan+archive), Env: testenv.Env(t)}
}

func TestAChangeCannotWeakenItsOwnGate(t *testing.T) {
	o := planOptions(t, waiver+strings.NewReplacer("== 1", "== 2", "trusted", "changed").Replace(strictPolicy))
	o.CI.TrustDir = testenv.Dir(t, strictPolicy)
	for _, policies := range [][]string{nil, {"./policy/"}, {filepath.Join(o.Dir, "policy")}} {
		o.Policies = policies
		got, _ := Check(t.Context(), o)
		if got.Verdict != result.Fail || got.Findings[0].Message != "From the trusted data." {
			t.Errorf("with --policy %v: %+v", policies, got)
		}
	}
}

func TestWaiversFollowTheClock(t *testing.T) {
	o := planOptions(t, waiver+strictPolicy)
	for day, want := range map[int]result.Verdict{31: result.Pass, 32: result.Fail} {
		o.Now = func() time.Time { return time.Date(2030, 1, day, 12, 0, 0, 0, time.UTC) }
		if got, _ := Check(t.Context(), o); got.Verdict != want {
			t.Errorf("day %d: %+v", day, got)
		}
	}
}

func TestSetupNamesWhatGoverns(t *testing.T) {
	dir := testenv.Dir(t, "-- .stackgate.hcl --\ntarget \"a\" { policies = [\"pci\"] }")
	got := ReadSetup(Options{Policies: []string{"builtin", "./rules/", "oci://example.invalid/a:1"}, Data: []string{"facts"}, Dir: dir}).Files
	if want := []string{".stackgate.hcl", "facts", "pci", "rules"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAStackGetsOnlyWhatTheSettingsList(t *testing.T) {
	in := resolve(Options{
		Dir: t.TempDir(), Env: []string{"LISTED=a", "EMPTY=", "OTHER=b"},
		CI: CI{IdentityToken: func(context.Context, []string) (string, error) { return "signed.token", nil }},
	})
	outside := outside(in.Options, &settings.Settings{Audiences: []string{"aws"}, StoreKeys: []string{"LISTED", "EMPTY"}})
	if len(outside.Store) != 1 || outside.Store["LISTED"] != "a" {
		t.Errorf("store: %v", outside.Store)
	}
	for audiences, want := range map[string]string{"aws": "signed.token", "aws vault": "", "vault": "", "": ""} {
		if got, _ := outside.IdentityToken(t.Context(), strings.Fields(audiences)); got != want {
			t.Errorf("token for %q: %q", audiences, got)
		}
	}
	if got := in.redactor.Text("signed.token"); strings.Contains(got, "signed") {
		t.Errorf("the token is not hidden")
	}
}

func TestBlocking(t *testing.T) {
	deny, unknown := result.OutcomeDeny, result.OutcomeUnknown
	block, forkPreview := Options{OnUnknown: result.UnknownBlocks}, Options{Preview: true, CI: CI{PullRequest: &result.PullRequest{Fork: true}}}
	for name, c := range map[string]struct {
		options Options
		finding result.Finding
		want    bool
	}{
		"a denial":                  {Options{}, result.Finding{Outcome: deny, Level: result.Overridable}, true},
		"advice":                    {block, result.Finding{Outcome: unknown, Level: result.Advisory}, false},
		"an old one":                {Options{}, result.Finding{Outcome: deny, Existing: true}, false},
		"an old one, if asked":      {Options{BlockExisting: true}, result.Finding{Outcome: deny, Existing: true}, true},
		"an old one that is waived": {Options{BlockExisting: true}, result.Finding{Outcome: deny, Existing: true, Waived: true}, false},
		"an unknown":                {Options{}, result.Finding{Outcome: unknown}, false},
		"an unknown, if asked":      {block, result.Finding{Outcome: unknown}, true},
		"the rule's own choice":     {block, result.Finding{Outcome: unknown, OnUnknown: result.UnknownWarns}, false},
		"a fork's unknown":          {forkPreview, result.Finding{Outcome: unknown}, true},
		"an advisory rule's error":  {Options{}, result.Finding{Outcome: result.OutcomeError, Level: result.Advisory}, true},
	} {
		in := resolve(c.options)
		if verdict.Seal(verdict.Draft{Findings: []result.Finding{c.finding}}, terms(in), in.redactor).Findings[0].Blocking != c.want {
			t.Errorf("%s: want blocking %v", name, c.want)
		}
	}
}

func TestAPanicIsAnErrorAndCleansUp(t *testing.T) {
	cleaned := false
	got, _ := judged(t.Context(), Options{Dir: t.TempDir(), Env: []string{"DB_PASSWORD=plumtree42"}}, func(_ context.Context, in inputs) verdict.Draft {
		in.life.onClose(func() error { cleaned = true; return nil })
		panic("with plumtree42")
	})
	if got.Verdict != result.Error || !cleaned || !strings.Contains(got.Diagnostics[0].Detail, "with (sensitive)") {
		t.Errorf("cleaned %v: %+v", cleaned, got)
	}
}

func TestWorkThatIgnoresTheTimeoutIsLeftBehind(t *testing.T) {
	o := Options{Timeout: time.Minute, Dir: os.TempDir(), CI: CI{Commit: "abc"}}
	synctest.Test(t, func(t *testing.T) {
		stuck := make(chan struct{})
		defer close(stuck)
		got, _ := judged(t.Context(), o, func(context.Context, inputs) verdict.Draft { <-stuck; return verdict.Draft{} })
		if got.Verdict != result.Error || !strings.Contains(got.Diagnostics[0].Detail, "--timeout of 1m0s") {
			t.Errorf("%+v", got)
		}
	})
}

func TestFindingsThatDifferOnlyInASecretKeepTheirOwnIDs(t *testing.T) {
	ids := func(secrets ...string) []string {
		in, draft := resolve(Options{}), verdict.Draft{}
		for _, secret := range secrets {
			in.Secrets.Add(secret)
			draft.Findings = append(draft.Findings, result.Finding{Rule: "weak", Message: "Weak: " + secret})
		}
		var ids []string
		for _, f := range verdict.Seal(draft, terms(in), in.redactor).Findings {
			ids = append(ids, f.ID)
		}
		return ids
	}
	first, second := ids("plumtree42", "otterpond7", "otterpond7"), ids("zebra-1234", "apple-1234")
	if len(first) != 2 || first[0] == first[1] || !slices.Equal(first, second) {
		t.Errorf("ids %v and %v", first, second)
	}
}

func TestSettingsWithBareCRsAreRefused(t *testing.T) {
	o := planOptions(t, strictPolicy)
	if err := os.WriteFile(filepath.Join(o.Dir, ".stackgate.hcl"), []byte("# Ours.\rforks = \"fail\"\r"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Check(t.Context(), o); err == nil || !strings.Contains(err.Error(), "bare CR") {
		t.Errorf("got %v", err)
	}
}
