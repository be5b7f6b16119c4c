package policy_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/policy"
)

func inHCL(code string) files { return files{"policy/p.policy.hcl": code} }

// enforcing is a policy p for the type, with one condition.
func enforcing(resourceType, condition string) files {
	return inHCL(fmt.Sprintf("resource_policy %q \"p\" {\n enforce {\n condition = %s\n }\n}\n", resourceType, condition))
}

func TestHCLConditions(t *testing.T) {
	const after = `{"size": 5, "name": "a-b", "open": "?", "block": [{"on": true, "key": "?"}], "list": ["a", "?"], "doc": "{\"a\": [1]}"}`
	for condition, want := range map[string]string{
		`attrs.size == 5 && attrs["size"] >= 5 && !(attrs.size < 5)`: "pass",
		`attrs.open == true`:                                                                   "unknown",
		`attrs.open == true || attrs.size == 5`:                                                "pass",
		`attrs.open == true && attrs.size == 6`:                                                "deny",
		`core::try(attrs.open, true)`:                                                          "unknown",
		`core::try(attrs.open.deep[0], true)`:                                                  "unknown",
		`core::can(attrs.open.deep)`:                                                           "unknown",
		`core::try(attrs.name.nothing || attrs.open, true)`:                                    "unknown",
		`core::try(attrs.block, [])[0].on`:                                                     "pass",
		`core::length(core::try([for x in attrs.list : x.y], [])) == 0`:                        "pass",
		`core::contains(attrs.list, "a")`:                                                      "pass",
		`core::contains(attrs.list, "b")`:                                                      "unknown",
		`core::alltrue([attrs.open, false])`:                                                   "deny",
		`core::length([for x in attrs.list : x if x == "b"]) == 0`:                             "unknown",
		`attrs.open ? true : true`:                                                             "pass",
		`attrs.open ? true : false`:                                                            "unknown",
		`(true ? 1 : "a") == "1"`:                                                              "pass",
		`core::length(true ? attrs.block : [{ x = [] }, 1]) == 1`:                              "pass",
		`attrs.unset == null`:                                                                  "pass",
		`core::try(attrs.unset, true) == true`:                                                 "deny",
		`core::length(core::try(attrs.unset, [])) == 0`:                                        "pass",
		`core::length(attrs.unset) == 0`:                                                       "error",
		`attrs.name`:                                                                           "error",
		`[for input in [1] : input][0] == 1`:                                                   "pass",
		`attrs.block[*].on == [true]`:                                                          "pass",
		`core::jsondecode(attrs.doc).a[0] == 1`:                                                "pass",
		`core::max([1, attrs.size]...) == 5`:                                                   "pass",
		`core::contains_substring(attrs.name, "-") && core::regex_match(attrs.name, "^a")`:     "pass",
		`core::semverconstraint("1.2.3", "~> 1.2") && core::semvercmp("1.10.0", "1.9.0") == 1`: "pass",
		`core::semverconstraint(">= 1.0", "~> 1.2")`:                                           "unknown",
		`core::valuetostring([1]) == "[1]" && core::type("a") == "string" && core::timestamp() != ""`:              "pass",
		`meta.type == "t_a" && meta.provider_type == "t" && meta.operation == "create" && meta.module_path == "."`: "pass",
		`meta.tfe_workspace.tags.env == "prod"`:                                                              "unknown",
		`core::getdatasource("aws_region", {}).name == "eu"`:                                                 "unknown",
		`core::try(core::length(core::format("%999999999s", "")) > 0, true)`:                                 "error",
		`core::try(core::length([for a in core::range(1000) : [for b in core::range(1000) : b]]) > 0, true)`: "error",
	} {
		findings := evaluate(t, load(t, enforcing("t_*", condition).options(t)), deployment(resource("t_a.a", after), resource("u.a", "{}")))
		if got := outcomes(findings); got != want {
			t.Errorf("%s: got %s, want %s: %+v", condition, got, want, findings)
		}
	}
}

func TestHCLSeesWhatTheStandardPlanAdds(t *testing.T) {
	r := resource("t.a", `{"block": [{"on": true}], "set": [{"a": "?"}, {"a": "?"}]}`)
	r.MayShrink = []result.Path{{"set"}}
	d := deployment(r)
	d.Units[0].Document = []byte(`{"resource_changes": [{"address": "t.a", "change": {
		"after": {"unset": null, "omitted": [], "block": [{"on": true, "off": null}], "set": [{}, {}]},
		"after_unknown": {"id": true, "arn": true, "computed": true, "block": [{"key": true}]}}}]}`)
	for condition, want := range map[string]string{
		`attrs.unset == null && attrs.omitted == [] && attrs.block[0].off == null`: "pass",
		`core::can(attrs.misspelt)`:                   "deny",
		`core::try(attrs.computed, true)`:             "unknown",
		`core::try(attrs.block[0].key, "") == ""`:     "unknown",
		`core::try(attrs.id, "") != ""`:               "pass",
		`attrs.arn != null && attrs.arn != "*"`:       "pass",
		`core::trimprefix(attrs.id, "x") != ""`:       "unknown",
		`core::length(attrs.set) > 0`:                 "pass",
		`core::length([for s in attrs.set : 1]) == 2`: "unknown",
	} {
		if got := outcomes(evaluate(t, load(t, enforcing("t", condition).options(t)), d)); got != want {
			t.Errorf("%s: got %s, want %s", condition, got, want)
		}
	}
	f := evaluate(t, load(t, enforcing("t", "attrs.computed").options(t)), d)[0]
	if !slices.Equal(f.WaitsFor.List(), []string{"component.app.t.a"}) || !strings.Contains(f.Message, "depends on computed,") {
		t.Errorf("got %+v, waiting for %v", f, f.WaitsFor)
	}
}

func TestHCLLongListsAreKeptApartByTheirFilters(t *testing.T) {
	var resources []*result.Resource
	for i := range 60 {
		resources = append(resources, resource(fmt.Sprint("t.n", i), fmt.Sprintf(`{"group": %d}`, min(i/20, 1))))
	}
	set := load(t, enforcing("t", `core::length(core::getresources("t", { group = attrs.group })) == 40`).options(t))
	if got := evaluate(t, set, deployment(resources...)); len(got) != 20 || got[19].Address != "t.n19" {
		t.Errorf("got %+v", got)
	}
}

func TestHCLFiltersAndMessages(t *testing.T) {
	r := resource("t.a", `{"size": 5, "open": "?", "password": "hunter2-hunter2"}`)
	r.AfterSensitive = []result.Path{{"password"}}
	enforce := func(condition, message string) string {
		return fmt.Sprintf("enforce {\ncondition = %s\nerror_message = \"%s\"\n}\n", condition, message)
	}
	for body, want := range map[string]string{
		"filter = attrs.open\n" + enforce("true", "No."):                                                "",
		"filter = attrs.open\n" + enforce("false", "No."):                                               "unknown mandatory open: The answer depends on open, which is not known yet. If it denies: No.",
		"filter = false\nlocals {\nx = attrs.size.y\n}\n" + enforce("local.x", ""):                      "",
		enforce("attrs.open", "One.") + enforce("attrs.size == 1", "Two."):                              "deny mandatory size: Two.",
		enforce("false", "${attrs.open}, ${attrs.unset}, ${[attrs.size]}."):                             "deny mandatory : (known after apply), (unset), [5].",
		enforce("false", "It is ${core::upper(attrs.password)}."):                                       "deny mandatory : It is (sensitive).",
		enforce("attrs.size  < 1", ""):                                                                  "deny mandatory size: This must hold: attrs.size < 1",
		"locals {\nouter = local.outer + 1\n}\n" + enforce("false", "${local.outer}"):                   "deny mandatory : 2",
		"enforcement_level = attrs.size > 1 ? \"advisory\" : \"mandatory\"\n" + enforce("false", "No."): "deny advisory : No.",
	} {
		var got string
		set := load(t, inHCL("locals {\nouter = 1\n}\nresource_policy \"t\" \"p\" {\n"+body+"}\n").options(t))
		for _, f := range evaluate(t, set, deployment(r)) {
			got += fmt.Sprintf("%s %s %s: %s", f.Outcome, f.Level, f.Attribute, f.Message)
		}
		if got != want {
			t.Errorf("%s\ngot  %s\nwant %s", body, got, want)
		}
	}
}

func TestHCLMistakesAreRefusedWithTheirLine(t *testing.T) {
	const enforce = "enforce {\ncondition = true\n}\n"
	within := func(body string) string { return "resource_policy \"t\" \"p\" {\n" + body + "}\n" }
	condition := func(x string) string { return within("enforce {\ncondition = " + x + "\n}\n") }
	for code, want := range map[string]string{
		within("filtre = true\n" + enforce):                ":2: Unsupported argument",
		within("enforcement_level = \"hard\"\n" + enforce): ":2: Unknown enforcement level",
		within(""):             ":1: Policy has no enforce block",
		within("enforce {}\n"): ":2: Missing required argument",
		within("operations = [\"destroy\"]\n" + enforce):                     ":2: Unknown operation",
		within("operations = [\"delete\", \"no-op\"]\n" + enforce):           ":2: Forbidden operations",
		within("locals {\na = local.b\nb = local.a\n}\n" + enforce):          ":3: Cycle in locals",
		condition("prior_attrs.a"):                                           ":1: Forbidden operations",
		condition("length([]) == 0"):                                         ":3: Unknown function: Terraform policy has no function length. Write core::length.",
		condition("core::file(\"a\")"):                                       ":3: Unknown function",
		condition("plugin::a::b()"):                                          ":3: Plugins cannot run",
		condition("core::gethttprequest(\"x\", {}).body"):                    ":3: core::gethttprequest is closed",
		condition("local.nothing"):                                           ":3: Invalid reference",
		condition("var.a"):                                                   ":3: Invalid reference",
		"input \"a\" {}\n" + within(enforce):                                 ":1: Input has no value",
		"input \"a\" {\ndefault = 1\nnulable = true\n}\n" + within(enforce):  ":3: Unsupported argument",
		"provider_policy \"a\" \"p\" {\noperations = []\n" + enforce + "}\n": ":2: Unsupported argument",
	} {
		set, diags := policy.Load(t.Context(), inHCL(code).options(t))
		if mustContain(t, describe(diags), "error policy/p.policy.hcl"+want); set != nil {
			t.Errorf("this loaded:\n%s", code)
		}
	}
}

func TestHCLInputs(t *testing.T) {
	options := inHCL(`input "a" { default = "default" }
input "b" { default = "default" }
input "c" { type = list(number) }
input "d" {
  default   = "secret"
  sensitive = true
}
resource_policy "t" "p" {
  enforce {
    condition     = false
    error_message = "${input.a} ${input.b} ${input.c[0] + 1} ${input.d}"
  }
}`).options(t)
	options.Inputs = json.RawMessage(`{"a": "settings", "e": 1}`)
	options.InputEnv = []string{"TFPOLICY_INPUT_a=env", "TFPOLICY_INPUT_b=env", "TFPOLICY_INPUT_c=[1]"}
	set, diags := policy.Load(t.Context(), options)
	mustContain(t, describe(diags), "No such input: policy_inputs sets e")
	mustContain(t, evaluate(t, set, deployment(resource("t.a", "{}")))[0].Message, "settings env 2 (sensitive)")
}

func TestHCLProvidersAndModules(t *testing.T) {
	set := load(t, inHCL(`provider_policy "aws" "provider" {
  enforce {
    condition     = attrs.region == "eu" || attrs.profile != null
    error_message = "${meta.name} ${meta.type} ${meta.alias} ${meta.namespace} ${meta.version} ${meta.tfe_stack.stack_name}"
  }
}
module_policy "registry.terraform.io/acme/*" "module" {
  enforce {
    condition     = core::semverconstraint(meta.version, ">= 2")
    error_message = "${meta.address} ${meta.source}"
  }
}`).options(t))
	d := deployment()
	p := provider(`{"region": "us"}`)
	p.Address, p.Alias, p.Version = "provider.cloud.dr", "dr", "6.1.0"
	d.Providers, d.Modules = []*result.Provider{p}, []*result.Module{{Address: "component.a", Source: "acme/a/aws", Version: "1.0.0"}}
	d.Units[0].Modules = []*result.Module{{Address: "module.b", Source: "acme/b/aws", Version: ">= 1"}, {Address: "module.c", Source: "./acme/c"}}
	findings := evaluate(t, set, d)
	if got := outcomes(findings); got != "unknown deny deny" {
		t.Fatalf("got %s: %+v", got, findings)
	}
	mustContain(t, findings[1].Message, "cloud aws dr hashicorp 6.1.0 infra")
	mustContain(t, findings[2].Message, "component.a acme/a/aws")
}

func TestHCLUpdateThatMayReplaceIsUndecidedForADeletePolicy(t *testing.T) {
	r := resource("t.a", `{"size": 2}`)
	r.Action, r.Before, r.MayReplace = result.Update, result.Object(`{"size":1}`), true
	set := load(t, inHCL("resource_policy \"t\" \"p\" {\noperations = [\"delete\"]\nenforce {\ncondition = attrs.size != null\n}\n}").options(t))
	findings := evaluate(t, set, deployment(r))
	mustContain(t, outcomes(findings)+" "+findings[0].Message, "unknown The answer depends on whether this change replaces")
}

func TestHCLPolicyIsStoppedAndTheOthersStillRun(t *testing.T) {
	code := "locals {\nl0 = core::range(700)\n"
	for i := 1; i < 200; i++ {
		code += fmt.Sprintf("l%d = [for a in local.l%d : core::length([for b in local.l0 : b if b > a])]\n", i, i-1)
	}
	folder := enforcing("t", "false")
	folder["policy/slow.policy.hcl"] = code + "}\nresource_policy \"t\" \"slow\" {\nenforce {\ncondition = local.l199 != []\n}\n}"
	options := folder.options(t)
	options.Limits.Time = 200 * time.Millisecond
	findings, diags := load(t, options).Evaluate(t.Context(), deployment(resource("t.a", "{}")))
	mustContain(t, outcomes(findings)+" "+describe(diags), "deny error policy/slow.policy.hcl:203: Policy stopped")
}

func TestHCLRequestsAreMadeOnceIfTheyAreOpen(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		_, _ = w.Write([]byte(r.Header.Get("X-Echo")))
	}))
	defer server.Close()
	options := enforcing("t", fmt.Sprintf(`core::try(core::gethttprequest(%q, { headers = { X-Echo = "a" } }) == { statusCode = 200, body = attrs.name }, true)`, server.URL)).options(t)
	options.Allow.HTTPSend = true
	d := deployment(resource("t.a", `{"name": "a"}`), resource("t.b", `{"name": "b"}`))
	if got := outcomes(evaluate(t, load(t, options), d)); got != "deny" || requests.Load() != 1 {
		t.Errorf("got %s after %d requests", got, requests.Load())
	}
	server.Close()
	if got := outcomes(evaluate(t, load(t, options), d)); got != "error error" {
		t.Errorf("with the server down: %s", got)
	}
}

func TestHCLExplain(t *testing.T) {
	set := load(t, inHCL("resource_policy \"t\" \"p\" {\nlocals {\nover = attrs.size - 1\n}\nenforce {\ncondition = local.over < 0\n}\n}").options(t))
	got, err := set.Explain(t.Context(), deployment(resource("t.a[0]", `{"size": 5}`), resource("t.b", `{"size": 7}`)), "p", "t.a")
	if mustContain(t, got, "p (policy/p.policy.hcl:1) on t.a[0] denies", "local.over = attrs.size - 1", "is 4", "is false"); err != nil || strings.Contains(got, "t.b") {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestHCLMocks(t *testing.T) {
	report, diags := policy.Test(t.Context(), files{
		"elsewhere/p.policy.hcl": `input "most" { type = number }
resource_policy "t" "small" {
  enforce { condition = attrs.size <= input.most }
}
resource_policy "t" "kept" {
  operations = ["delete"]
  enforce { condition = prior_attrs.size == 0 && attrs.size == null }
}
resource_policy "u" "joined" {
  locals { all = core::getresources("t", null) }
  enforce { condition = core::length([for t in local.all : t if core::try(t.id, "") == attrs.to]) == 1 }
  enforce { condition = core::getdatasource("region", { name = "eu" }).open }
}
provider_policy "aws" "new" {
  enforce { condition = core::semverconstraint(meta.version, ">= 6") && meta.tfe_workspace.tags.a == "b" }
}
module_policy "./*" "named" {
  enforce { condition = meta.address == "module.pass" }
}`,
		"policy/p.policytest.hcl": `policytest { targets = ["../elsewhere"] }
locals { size = 5 }
inputs { most = local.size }
data "region" "us" { attrs = { name = "us", open = false } }
data "region" "eu" { attrs = { name = "eu", open = true } }
resource "t" "pass" { attrs = { id = jsonencode(1), size = local.size } }
resource "t" "fail" { attrs = { id = "2", size = 6 } }
resource "t" "fail" { prior_attrs = { size = 6 } }
resource "t" "skip" { attrs = {} }
resource "t" "error" {
  expect_failure = true
  attrs          = { id = "3" }
}
resource "v" "fail" {
  expect_failure = true
  attrs          = { a = 1 }
}
resource "u" "pass" { attrs = { to = t.pass.attrs.id, size = t.pass.size } }
resource "u" "fail" { attrs = { to = "4" } }
resource "u" "error" { attrs = { to = u.error.to } }
provider "aws" "pass" { meta = { version = "6.1.0", tfe_workspace = { tags = { a = "b" } } } }
module "./a" "pass" {}
module "./a" "fail" {}`,
	}.options(t), policy.TestOptions{})
	if report == nil || len(report.Tests) != 12 {
		t.Fatalf("got %+v\n%s", report, describe(diags))
	}
	for _, test := range report.Tests {
		if !strings.HasSuffix(test.Name, "."+string(test.Status)) {
			t.Errorf("got %+v", test)
		}
	}
	if first := report.Tests[0]; first.Name != "resource.t.pass" || first.File != "policy/p.policytest.hcl" || first.Line != 6 {
		t.Errorf("got %+v", first)
	}
}

func TestHCLTestTargetMustMatch(t *testing.T) {
	folder := enforcing("t", "true")
	folder["policy/p.policytest.hcl"] = `policytest { targets = ["q.policy.hcl"] }`
	_, diags := policy.Test(t.Context(), folder.options(t), policy.TestOptions{})
	mustContain(t, describe(diags), "error policy/p.policytest.hcl:1: Target matches nothing")
}

func TestRegoLibrariesAsTheyAreLaidOut(t *testing.T) {
	report, diags := policy.Test(t.Context(), files{
		// Each pair is tested alone, so these two may clash.
		"policy/a.rego": "package one\nlimit := 1", "policy/a.test.rego": "package one\ntest_a if limit == data.mock.limit", "policy/a.mock.json": `{"mock": {"limit": 1}}`,
		"policy/b.rego": "package one\nlimit := 2", "policy/b.test.rego": "package one\ntest_b if limit == data.mock.limit", "policy/b.json": `{"mock": {"limit": 2}}`,
		// This one needs its neighbour.
		"policy/c.rego": "package two\nown := shared", "policy/c_test.rego": "package two\ntest_c if own == data.n", "policy/c_mock.json": `{"n": 3}`,
		"policy/d.rego": "package two\nshared := 3", "policy/d_mock.json": `{"n": 4}`, "policy/e_test.rego": "package two\ntest_e if not data.n",
		"policy/n.rego":      "package stackgate.resource.n\ndeny contains \"No.\" if input.after.a",
		"policy/n_test.rego": "package stackgate.resource.n\ntest_n if count(deny) == 1 with input as data.mock", "policy/n.mock.json": `{"mock": {"after": {"a": 1}}}`,
		"policy/push.rego":            "package spacelift\ntrack if input.push",
		"policy/tests/push_test.rego": "package spacelift_test\ntest_push if data.spacelift.track with input.push as true",
	}.options(t), policy.TestOptions{})
	if report == nil || len(report.Tests) != 6 || !report.Passed() {
		t.Errorf("got %+v\n%s", report, describe(diags))
	}
}

func TestAPolicyThatDoesNotCompileFailsOnlyItsOwnTests(t *testing.T) {
	report, diags := policy.Test(t.Context(), files{
		"policy/a.rego": "package spacelift\ndeny contains nothing(1)", "policy/a_test.rego": "package spacelift_test\ntest_a if data.spacelift.deny",
		"policy/b.rego": "package spacelift\ntrack := true", "policy/b_test.rego": "package spacelift_test\ntest_b if data.spacelift.track",
	}.options(t), policy.TestOptions{})
	if report == nil || len(report.Tests) != 2 || report.Tests[0].Status != policy.TestErrored || report.Tests[1].Status != policy.TestPassed {
		t.Fatalf("got %+v\n%s", report, describe(diags))
	}
	mustContain(t, report.Tests[0].Message, "policy/a.rego:2", "undefined function nothing")
}

func TestSpaceliftPoliciesOfOtherTypesAreNamed(t *testing.T) {
	set, diags := policy.Load(t.Context(), files{
		"policy/login.rego": "package spacelift\ndeny if not input.session.member",
		"policy/plan.rego":  "package spacelift\ndeny contains \"No.\" if input.terraform.resource_changes[0]",
		"policy/push.rego":  "package spacelift\ntrack if input.push",
	}.options(t))
	if mustContain(t, describe(diags), "warning", "policy/login.rego, policy/push.rego."); set == nil {
		t.Error("they did not load")
	}
}
