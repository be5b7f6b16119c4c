package policy_test

import (
	"strings"
	"testing"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/policy"
)

func TestHCLContainsTakesANull(t *testing.T) {
	for condition, want := range map[string]string{
		`core::contains(["a"], core::try(attrs.unset, ""))`:      "deny",
		`core::contains([], attrs.unset)`:                        "deny",
		`core::contains(core::split(",", "a,b"), attrs.unset)`:   "deny",
		`core::contains(core::toset(["a"]), attrs.unset)`:        "deny",
		`core::contains(core::sensitive(["a"]), attrs.unset)`:    "deny",
		`core::contains(["a", null], attrs.unset)`:               "pass",
		`core::contains([attrs.open], attrs.unset)`:              "unknown",
		`core::contains(core::toset([attrs.open]), attrs.unset)`: "unknown",
	} {
		if got := outcomes(evaluate(t, load(t, enforcing("t", condition).options(t)), deployment(resource("t.a", `{"open": "?"}`)))); got != want {
			t.Errorf("%s: got %s, want %s", condition, got, want)
		}
	}
}

func TestHCLDoesNotCountAnUnknownAsOneElement(t *testing.T) {
	for condition, want := range map[string]string{
		`core::length(core::flatten([attrs.open])) == 1`:                        "unknown",
		`core::length(core::flatten([for b in attrs.block : [b.key]])) > 0`:     "unknown",
		`core::length([for x in core::flatten([[1], attrs.open]) : true]) == 2`: "unknown",
		`core::length(core::toset([attrs.open, "a"])[*]) == 2`:                  "unknown",
		`core::length(core::flatten([attrs.block, [[1]]])) == 2`:                "pass",
	} {
		r := resource("t.a", `{"open": "?", "block": [{"key": "?"}]}`)
		if got := outcomes(evaluate(t, load(t, enforcing("t", condition).options(t)), deployment(r))); got != want {
			t.Errorf("%s: got %s, want %s", condition, got, want)
		}
	}
}

func TestHCLMissingAliasAndVersionAreNullAndEmpty(t *testing.T) {
	report, diags := policy.Test(t.Context(), files{
		"policy/p.policy.hcl": `provider_policy "aws" "default" {
  filter = meta.alias == null && core::try(meta.alias, "") == ""
  enforce { condition = attrs.region == "eu" }
}
module_policy "*" "recent" {
  filter = core::try(meta.version, "") != "" || meta.version != null
  enforce { condition = core::semverconstraint(meta.version, ">= 2") }
}`,
		"policy/p.policytest.hcl": `policytest {
  terraform_config { required_version = ">= 1.16.0" }
}
provider "aws" "fail" { attrs = { region = "us" } }
provider "aws" "pass" {
  attrs = { region = "us" }
  meta  = { alias = "dr" }
}
module "./a" "pass" {}
module "acme/a/aws" "fail" { meta = { version = "1.0.0" } }`,
	}.options(t), policy.TestOptions{})
	if report == nil || len(report.Tests) != 4 {
		t.Fatalf("got %+v\n%s", report, describe(diags))
	}
	for _, test := range report.Tests {
		if !strings.HasSuffix(test.Name, "."+string(test.Status)) {
			t.Errorf("got %+v", test)
		}
	}
}

func TestHCLErrorsQuoteNoPartOfASecret(t *testing.T) {
	r := resource("t.a", `{"password": "left-right", "env": [{"value": "left-right"}], "name": "plain"}`)
	r.AfterSensitive = []result.Path{{"password"}, {"env"}}
	for condition, says := range map[string]string{
		`[for part in core::split("-", attrs.password) : core::parseint(part, 10)] == []`:                 "is hidden",
		`[for e in attrs.env : [for part in core::split("-", e.value) : core::parseint(part, 10)]] == []`: "is hidden",
		`{ for n in [1, 2] : core::substr(attrs.password, 0, 4) => n } == {}`:                             "is hidden",
		`core::parseint(attrs.name, 10) == 1`:                                                             "plain",
	} {
		set := load(t, enforcing("t", condition).options(t))
		explained, err := set.Explain(t.Context(), deployment(r), "p", "t.a")
		f := evaluate(t, set, deployment(r))[0]
		if mustContain(t, f.Message, says); err != nil || f.Outcome != result.OutcomeError || strings.Contains(f.Message+explained, "left") {
			t.Errorf("%s: got %+v\n%s%v", condition, f, explained, err)
		}
	}
}

func TestHCLValuesThatOnlyStateHasAreNotTheUpdatesDoing(t *testing.T) {
	r := resource("t.a", `{"size": 20, "rule": [{"open": true}]}`)
	r.Action, r.Before, r.ReadBack = result.Update, result.Object(`{"size":11,"rule":[{"open":true}]}`), []string{"rule"}
	r.Former = &result.Resource{After: r.Before}
	d := deployment(r)
	d.Units[0].Document = []byte(`{"resource_changes": [{"address": "t.a", "change": {
		"before": {"size": 11, "rule": [{"open": true}]}, "after": {"size": 20, "rule": [{"open": true}]}}}]}`)
	for condition, existing := range map[string]bool{
		`core::length(attrs.rule) == 0`:                    true,
		`attrs.size < 10`:                                  false,
		`core::length(attrs.rule) == 0 || attrs.size < 15`: false,
		`core::length(attrs.rule) == 0 && attrs.size < 10`: false,
	} {
		if got := evaluate(t, load(t, enforcing("t", condition).options(t)), d); outcomes(got) != "deny" || got[0].Existing != existing {
			t.Errorf("%s: got %+v", condition, got)
		}
	}
}
