package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stackgate/stackgate/engine/result"
)

// says requires the texts in their order. One that starts with ! must be nowhere.
func says(t *testing.T, got string, wants ...string) {
	t.Helper()
	rest := got
	for _, want := range wants {
		if never, ok := strings.CutPrefix(want, "!"); ok {
			if strings.Contains(got, never) {
				t.Errorf("%q is in:\n%.4000s", never, got)
			}
			continue
		}
		_, after, found := strings.Cut(rest, want)
		if !found {
			t.Fatalf("%q is missing or out of order in:\n%.4000s", want, got)
		}
		rest = after
	}
}

func planned(deployment string, changes ...result.ResourceChange) result.Unit {
	u := result.PlannedUnit{Unit: result.Unit{Target: "app", Deployment: deployment, Status: result.Planned, ResourceChanges: changes}}
	for _, c := range changes {
		u.Resources = append(u.Resources, &result.Resource{Address: c.Address, Action: c.Action, MovedFrom: c.MovedFrom, Importing: c.Importing})
	}
	u.Count()
	return u.Unit
}

func value(path, before, after string) result.ValueChange {
	return result.ValueChange{Path: path, Before: []byte(before), After: []byte(after)}
}

func TestEveryKindOfChangeIsShownOnce(t *testing.T) {
	changes := []result.ResourceChange{
		{Address: "a.new", Action: result.Create},
		{Address: "b.moved", Action: result.NoOp, MovedFrom: "b.old"},
		{Address: "c.taken", Action: result.NoOp, Importing: true},
		{Address: "d.grown", Action: result.Update, Changed: []string{"size", "tags"}},
		{Address: "e.left", Action: result.Forget},
		{Address: "f.db", Action: result.Replace, Changed: []string{"engine", "port"}, ReplaceBecause: []string{"engine"}},
		{Address: "g.gone", Action: result.Delete, Reason: "delete_because_no_resource_config"},
	}
	r := finished(&result.Result{Units: []result.Unit{planned("dev", changes...), planned("prod", changes...), planned("test", changes[0])}})
	r.Units[2].Outputs = []result.OutputChange{{Name: "url", Action: result.Update}}
	for _, format := range []Format{Markdown, Text} {
		got := strings.NewReplacer("`", "", "*", "").Replace(render(t, format, r, Options{}))
		says(t, got, "g.gone in app / dev, prod", "deleted because its block is gone", "f.db", "replaced because engine changes; also changes port",
			"in app / dev, prod", "forget e.left", "update d.grown: changes size, tags", "import c.taken", "move b.old to b.moved",
			"in app / dev, prod, test", "create a.new", "app / test", "outputs: update url", "!<details>")
		if n := strings.Count(got, "d.grown") + strings.Count(got, "f.db") + strings.Count(got, "a.new"); n != 3 {
			t.Errorf("%s repeats what deployments share:\n%s", format, got)
		}
	}
}

func TestValues(t *testing.T) {
	long := `"` + strings.Repeat("é", 500)
	update := result.ResourceChange{Address: "a.b", Action: result.Update, Values: []result.ValueChange{
		value("size", "1", "2"), value("password", result.ShownSecret, result.ShownSecret), value("arn", "", result.ShownUnknown), value("policy", long+`Deny"`, long+`Allow"`),
	}}
	other := update
	other.Values = []result.ValueChange{value("size", "1", "3")}
	replace := result.ResourceChange{Address: "a.c", Action: result.Replace, Changed: []string{"name", "zone"}, ReplaceBecause: []string{"zone"},
		Values: []result.ValueChange{value("id", `"old-id"`, result.ShownUnknown), value("name", `"a"`, `"b"`), value("zone", `"x"`, result.ShownUnknown)}}
	r := finished(&result.Result{Units: []result.Unit{planned("dev", update, replace), planned("prod", other)}})
	for _, format := range []Format{Markdown, Text} {
		says(t, strings.ReplaceAll(render(t, format, r, Options{}), "`", ""), `zone: "x" → (known after apply)`, `name: "a" → "b"`, "!old-id",
			"size: 1 → 2", "password: (sensitive) → (sensitive)", "arn: (not set) → (known after apply)", `éDeny" → …é`, `éAllow"`, "size: 1 → 3")
	}
}

func many(n int, format string, action result.Action) (changes []result.ResourceChange) {
	for i := range n {
		changes = append(changes, result.ResourceChange{Address: fmt.Sprintf(format, i), Action: action})
	}
	return changes
}

func TestDeletesAreNeverFoldedAndCutLast(t *testing.T) {
	r := crowded(5000, result.Finding{Blocking: true})
	r.Units = []result.Unit{planned("prod", append(many(4000, "a.new%d", result.Create), many(1000, "z.old[%d]", result.Delete)...)...)}
	got := render(t, Markdown, r, Options{Limit: 65000})
	if open, _, _ := strings.Cut(got, "<details>"); strings.Count(open, "is **deleted**") != 1000 || len(got) > 65000 {
		t.Errorf("%d deletes are in the open, in %d bytes", strings.Count(open, "is **deleted**"), len(got))
	}
	says(t, got, "findings not shown", "z.old[9]", "z.old[10]", "4000 changes not shown")

	got = render(t, Markdown, r, Options{Limit: 20000})
	says(t, got, "### Blocking", "Volumes are encrypted", "z.old[0]", "deletions not shown", "!a.new")
	if len(got) > 20000 {
		t.Errorf("%d bytes", len(got))
	}
}

func TestLongPlansStayShort(t *testing.T) {
	r := finished(&result.Result{Units: []result.Unit{planned("", append(many(2000, "a.counted[%d]", result.Create), many(100, "b.r%d", result.Create)...)...)}})
	says(t, render(t, Markdown, r, Options{}), "<details><summary>2100 to create", "`a.counted[2]` and 1997 more", "b.r99")
	says(t, render(t, Text, r, Options{}), "a.counted[2] and 1997 more", "And 86 more", "Plan: 2100 to add")
}

func TestUnknownsAreGroupedByCause(t *testing.T) {
	r := &result.Result{Units: []result.Unit{{Target: "app", Status: result.Planned, Preview: true}}}
	for i, cause := range []string{"module.m.data.aws_vpc.main", "var.size", "module.m.data.aws_vpc.main", "aws_kms_key.k"} {
		r.Findings = append(r.Findings, result.Finding{Rule: fmt.Sprint("rule", i), Outcome: result.OutcomeUnknown, Target: "app", WaitsFor: &result.Addresses{cause}})
	}
	for _, format := range []Format{Markdown, Text} {
		says(t, strings.ReplaceAll(render(t, format, finished(r), Options{}), "`", ""),
			"2 checks wait for module.m.data.aws_vpc.main", "Give --facts a file with an override_data block for module.m.data.aws_vpc.main", "rule0", "rule2",
			"1 check waits for var.size", "Give size a value", "rule1", "waits for aws_kms_key.k", "stackgate audit", "rule3")
	}
	r.Units[0].Preview = false
	says(t, render(t, Text, r, Options{}), "!--facts")
}

func TestFixIsADiff(t *testing.T) {
	f := result.Finding{Rule: "r", Outcome: result.OutcomeDeny, Blocking: true, Severity: result.High, File: "m/main.tf", Line: 2,
		Fix: &result.Fix{File: "main.tf", StartLine: 4, EndLine: 5, Old: "a {\n  b = 1", Text: "a {\n  b = 2"}}
	existing := f
	existing.Fix = new(*f.Fix)
	existing.Fix.MayReplace = true
	r := finished(&result.Result{Findings: []result.Finding{f, existing}})
	says(t, render(t, Markdown, r, Options{}), "`stackgate fix` mends 2 findings", "high severity", "main.tf:4", "may replace it", "  ```diff\n   a {\n  -  b = 1\n  +  b = 2\n  ```\n")
	says(t, render(t, Text, r, Options{}), "edit: main.tf:4", "-  b = 1\n", "+  b = 2\n", "may replace it")
	if all := Suggestions(r); len(all) != 1 || !strings.Contains(all[0].Markdown, "may replace it") {
		t.Errorf("want one suggestion, with a warning: %v", all)
	}
	r.Audit = true
	for _, format := range []Format{Markdown, Text} {
		says(t, render(t, format, r, Options{}), "+  b = 2\n", "!stackgate fix")
	}
}

func BenchmarkPlan(b *testing.B) {
	r := &result.Result{}
	for i := range 10 {
		r.Units = append(r.Units, planned(fmt.Sprint("d", i), many(5000, "a.r%d", result.Create)...))
	}
	for b.Loop() {
		render(b, Text, r, Options{})
	}
}

func TestSettingsToPasteKeepTheirLines(t *testing.T) {
	f := result.Finding{Rule: "unchecked_var_file", Outcome: result.OutcomeUnknown, Message: "Add:\ntarget \"a\" {\n  b = 1\n}", File: "a.tfvars", Line: 1}
	says(t, render(t, Markdown, finished(&result.Result{Findings: []result.Finding{f}}), Options{}), "Add:<br>", "\n  ```hcl\n  target \"a\" {\n    b = 1\n  }\n  ```\n")
}
