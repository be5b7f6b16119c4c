package report

import (
	"encoding/json"
	"fmt"

	"github.com/stackgate/stackgate/engine/result"
)

func finished(r *result.Result) *result.Result {
	r.FormatVersion, r.Verdict = result.FormatVersion, r.Decide()
	for i := range r.Findings {
		r.Findings[i].ID = fmt.Sprintf("id%02d", i)
	}
	for i := range r.Units {
		r.Units[i].Changes = r.Units[i].Changes.Plus(result.Changes{})
		r.Changes = r.Changes.Plus(r.Units[i].Changes)
	}
	return r
}

// failing has a finding of every standing, and a unit of every kind but errored.
func failing() *result.Result {
	r := &result.Result{
		Commit:    "0123456789abcdef0123456789abcdef01234567",
		Evaluated: result.Evaluated{Resources: 14, Providers: 2},
		Units: []result.Unit{
			{Target: "stack", Deployment: "dev", Component: "component.net", Status: result.Planned, Preview: true, Changes: result.Changes{Add: 4}},
			{Target: "stack", Deployment: "prod", Component: "component.app", Status: result.Deferred, Preview: true, Changes: result.Changes{Defer: 2},
				Reason: "provider.kubernetes.main waits for component.db.host", DependsOn: []string{"component.db"}},
			{Target: "stack", Deployment: "prod", Component: "component.db", Status: result.Planned, Changes: result.Changes{Add: 1, Remove: 2},
				DependsOn: []string{"component.net"},
				Deletions: []result.Deletion{{Address: "aws_db_instance.main", Action: result.Replace}, {Address: "aws_s3_bucket.old", Action: result.Delete}}},
			{Target: "stack", Deployment: "prod", Component: `component.net["eu"]`, Status: result.Planned, Changes: result.Changes{Add: 4, Move: 1}},
		},
		Diagnostics: []result.Diagnostic{
			result.Warningf(result.Position{File: ".stackgate.hcl", Line: 9}, "Waiver has expired", "Its last day was 2020-01-31."),
			result.Notef(result.Position{}, "Pre-destroy refresh skipped", "No policy saw it."),
		},
		Rules: []result.Rule{{Name: "volume_encrypted", Title: "Volumes are encrypted", Description: "Snapshots can be copied.", Fix: "Set `encrypted = true`.", Level: result.Mandatory}},
	}
	for i := range 4 {
		r.Findings = append(r.Findings, result.Finding{Rule: "volume_encrypted", Level: result.Mandatory, Outcome: result.OutcomeDeny, Blocking: true,
			Target: "stack", Deployment: "prod", Component: `component.net["eu"]`, Address: fmt.Sprintf("aws_ebs_volume.data[%d]", i),
			Message: "The volume is not encrypted.", File: "stack/net/main.tf", Line: 14, Excerpt: "  encrypted = false"})
	}
	for line, f := range []result.Finding{
		{Rule: "keep_data", Level: result.Overridable, Blocking: true, Action: result.Replace, Message: "Replacing the database loses its data."},
		{Rule: "public", Level: result.Mandatory, Outcome: result.OutcomeUnknown, Blocking: true, Message: "publicly_accessible is not known yet."},
		{Rule: "tags", Level: result.Mandatory, Outcome: result.OutcomeUnknown, Message: "tags is not known yet."},
		{Rule: "size", Level: result.Advisory, Message: "This class is costly."},
		{Rule: "backups", Level: result.Overridable, Message: "Keep backups.", Override: &result.Override{By: "reviewer", Reason: "Restored nightly."}},
		{Rule: "logs", Level: result.Mandatory, Message: "Export the logs.", Waived: true, WaiverReason: "Until the move."},
		{Rule: "version", Level: result.Mandatory, Message: "Upgrade the engine.", Existing: true},
	} {
		f.Target, f.Deployment, f.Component, f.Address = "stack", "prod", "component.db", "aws_db_instance.main"
		f.File, f.Line = "stack/db/main é.tf", line+1
		if f.Outcome == "" {
			f.Outcome = result.OutcomeDeny
		}
		r.Findings = append(r.Findings, f)
	}
	r.Findings = append(r.Findings, result.Finding{Rule: "regions", Level: result.Mandatory, Outcome: result.OutcomeDeny, Blocking: true,
		Target: "stack", Deployment: "dev", Address: "provider.aws.main", Message: "Stay in Europe.", File: "stack/providers.tfcomponent.hcl", Line: 2})
	return finished(r)
}

func erring() *result.Result {
	broken := result.Errorf(result.Position{File: "app/main.tf", Line: 3}, "Unsupported argument", "An argument named \"nmae\" is not expected here.\nDid you mean \"name\"?")
	broken.Target, broken.Excerpt = "app", "  nmae = \"web\""
	return finished(&result.Result{
		Evaluated: result.Evaluated{Resources: 2},
		Units: []result.Unit{
			{Target: "app", Status: result.Errored, Reason: "Unsupported argument"},
			{Target: "plan.json", Status: result.Planned, Changes: result.Changes{Add: 2}},
		},
		Findings: []result.Finding{
			{Rule: "main.deny", Level: result.Mandatory, Outcome: result.OutcomeDeny, Blocking: true, Target: "plan.json", Message: "a has no tags"},
			{Rule: "main.deny", Level: result.Mandatory, Outcome: result.OutcomeDeny, Blocking: true, Target: "plan.json", Message: "b has no tags"},
			{Rule: "ports", Level: result.Mandatory, Outcome: result.OutcomeError, Target: "plan.json", Address: "null_resource.a",
				Message: "to_number: invalid syntax", File: "policy/ports.rego", Line: 5},
		},
		Diagnostics: []result.Diagnostic{broken},
	})
}

func clean() *result.Result {
	return finished(&result.Result{
		Evaluated: result.Evaluated{Resources: 1, Providers: 1},
		Units:     []result.Unit{{Target: ".", Status: result.Planned, Changes: result.Changes{Add: 1}}},
	})
}

// everywhere puts s into every field that users, policies or Terraform fill.
func everywhere(s string) *result.Result {
	f := result.Finding{Rule: s, Level: result.Mandatory, Outcome: result.OutcomeDeny, Target: s, Deployment: s, Component: s,
		Address: s, Deposed: s, Message: s, File: s, Line: 1, Excerpt: s}
	blocks, waived, lifted := f, f, f
	blocks.Blocking, blocks.Severity, blocks.WaitsFor = true, result.RuleSeverity(s), &result.Addresses{s, "var." + s}
	blocks.Fix = &result.Fix{File: s, StartLine: 1, EndLine: 1, Old: "old" + s, Text: s}
	encoded, _ := json.Marshal(s)
	quoted := string(encoded)
	values := []result.ValueChange{value(s, quoted, quoted)}
	waived.Waived, waived.WaiverReason = true, s
	lifted.Override = &result.Override{By: s, Reason: s}
	return finished(&result.Result{
		Units: []result.Unit{{Target: s, Deployment: s, Component: s, Status: result.Deferred, Reason: s,
			Deletions: []result.Deletion{{Address: s, Action: result.Replace}}, Outputs: []result.OutputChange{{Name: s, Action: result.Create}},
			ResourceChanges: []result.ResourceChange{
				{Address: s, Action: result.Replace, ReplaceBecause: []string{s}, Values: values},
				{Address: s, Action: result.Update, Changed: []string{s}, MovedFrom: s, Values: values},
			}}},
		Findings:    []result.Finding{blocks, waived, lifted},
		Diagnostics: []result.Diagnostic{{Severity: result.SeverityError, Summary: s, Detail: s, File: s, Line: 1, Target: s, Excerpt: s}},
		Rules:       []result.Rule{{Name: s, Title: s, Description: s, Fix: s + " and more"}},
	})
}
