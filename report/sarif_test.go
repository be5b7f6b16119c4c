package report

import (
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/stackgate/stackgate/engine/result"
)

func TestSARIFForCodeScanning(t *testing.T) {
	r := &result.Result{
		Verdict: result.Fail, Rules: []result.Rule{{Name: "open", Severity: result.High}},
		Findings: []result.Finding{
			{ID: "1", Rule: "open", Outcome: result.OutcomeDeny, Blocking: true, File: "main.tf", Line: 2,
				Fix: &result.Fix{File: "prod.tfvars", StartLine: 3, EndLine: 4, Text: "open = false"}},
			{ID: "2", Rule: "waived", Outcome: result.OutcomeDeny, Waived: true},
			{ID: "3", Rule: "lifted", Outcome: result.OutcomeDeny, Override: &result.Override{By: "lead"}},
		},
	}
	written := render(t, SARIF, r, Options{Dir: "infra", CodeScanning: true})
	report, err := sarif.FromString(written)
	if err == nil {
		err = report.Validate()
	}
	if err != nil {
		t.Fatal(err)
	}
	compact := strings.Join(strings.Fields(written), "")
	for _, want := range []string{
		`"properties":{"security-severity":"8.0","tags":["security"]}`, `"partialFingerprints":{"stackgateFinding/v1":"1"}`,
		`"uri":"infra/prod.tfvars"`, `"endLine":4,"startLine":3}`, `"insertedContent":{"text":"open=false"}`,
	} {
		if !strings.Contains(compact, want) {
			t.Errorf("no %s in:\n%s", want, compact)
		}
	}
	if results := report.Runs[0].Results; len(results) != 1 || strings.Contains(written, "left out") {
		t.Errorf("want only the open finding, and no word of a limit:\n%s", written)
	}
}
