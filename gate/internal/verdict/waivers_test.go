package verdict

import (
	"strings"
	"testing"
	"time"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/redact"
	"github.com/stackgate/stackgate/internal/settings"
)

var today = time.Date(2099, 1, 1, 0, 0, 0, 0, time.UTC)

func TestWaiversThatExpireSoonAreNamed(t *testing.T) {
	var d Draft
	for address, days := range map[string]int{"a.soon": 14, "a.too": 14, "a.later": 15} {
		d.Waivers = append(d.Waivers, settings.Waiver{Rule: "r", Address: address, Expires: today.AddDate(0, 0, days)})
	}
	diags := Seal(d, Terms{Now: today}, redact.New(&result.Secrets{})).Diagnostics
	if len(diags) != 1 || strings.Count(diags[0].Detail, "r for a.") != 2 || strings.Contains(diags[0].Detail, "a.later") || !strings.Contains(diags[0].Detail, "2099-01-15") {
		t.Errorf("got %+v", diags)
	}
}

func TestAWaiverCannotTestAGuessAtASecret(t *testing.T) {
	for pattern, want := range map[string]bool{"Saw hunter*": false, "Saw *.": true, "Saw (sensitive).": true} {
		secrets := &result.Secrets{}
		secrets.Add("hunter2-hunter2")
		r := Seal(Draft{
			Findings: []result.Finding{{Rule: "r", Address: "a.b", Outcome: result.OutcomeDeny, Message: "Saw hunter2-hunter2."}},
			Waivers:  []settings.Waiver{{Rule: "r", Address: "a.b", Message: pattern, Expires: today}},
		}, Terms{Now: today}, redact.New(secrets))
		if r.Findings[0].Waived != want {
			t.Errorf("%q: waived is %t", pattern, !want)
		}
	}
}

func TestOnlyAnAuditCallsAWaiverOfDriftUnused(t *testing.T) {
	for audit, want := range map[bool]int{false: 0, true: 1} {
		d := Draft{Audit: audit, Checked: func(*settings.Waiver) bool { return true }, Waivers: []settings.Waiver{{Rule: Drift, Address: "a.b", Expires: today.AddDate(1, 0, 0)}}}
		if diags := Seal(d, Terms{Now: today}, redact.New(&result.Secrets{})).Diagnostics; len(diags) != want {
			t.Errorf("audit %t: got %+v", audit, diags)
		}
	}
}
