package subjects

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
	"github.com/stackgate/stackgate/internal/testenv"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestPolicyInput(t *testing.T) {
	onBothBinaries(t, "input", func(f *fixture) {
		b := f.build(Unit{Tree: f.tree("."), Versions: map[string]string{"registry.terraform.io/hashicorp/tls": "4.0.0"}})
		slices.SortFunc(b.Resources, func(a, b *result.Resource) int { return strings.Compare(a.Address, b.Address) })
		deployment := result.Deployment{Context: b.Resources[0].Context, Units: []*result.PlannedUnit{b.PlannedUnit}, Providers: b.providers}
		got, err := json.MarshalIndent(map[string]any{"deployment": deployment.Input(), "modules": b.Modules}, "", "  ")
		if err != nil {
			f.Fatal(err)
		}
		golden := filepath.Join("testdata", "input.golden.json")
		if *update {
			_ = os.WriteFile(golden, append(got, '\n'), 0o600)
		}
		want, _ := os.ReadFile(golden)
		same(f.T, strings.TrimSpace(string(want)), string(got))
	})
}

func TestUnsetAgainstUnknown(t *testing.T) {
	t.Parallel()
	f := planFixture(t, "terraform", "aws")
	unknown := func(r *result.Resource) string { return dotted(r.Unknown) }
	tags := func(r *result.Resource) string { return string(rawjson.Get(r.After, "tags_all")) }

	b := f.withFiles()
	keyed := slices.IndexFunc(rawjson.List(rawjson.Get(b.resource("aws_instance.set").After, "ebs_block_device")), func(device []byte) bool {
		return string(rawjson.Get(device, "device_name")) == `"/dev/sdz"`
	})
	b.expect(unknown, map[string]string{
		"aws_ebs_volume.omitted":          "",
		`aws_ebs_volume.mixed["nulled"]`:  "",
		`aws_ebs_volume.mixed["pending"]`: "encrypted",
		"module.disk.aws_ebs_volume.this": "",
		"aws_ebs_volume.tagged":           "tags.Name tags_all.Name",
		"aws_ebs_volume.opaque_tags":      "tags tags_all",
		"aws_instance.set":                fmt.Sprintf("ebs_block_device.%d.kms_key_id", keyed),
		`aws_instance.dynamic["none"]`:    "",
		`aws_instance.dynamic["unset"]`:   "",
		`aws_instance.dynamic["one"]`:     "root_block_device.0.kms_key_id",
		`aws_instance.dynamic["pending"]`: "root_block_device",
		"aws_instance.json":               "root_block_device.0.kms_key_id",
		"aws_ssm_parameter.write_only":    "value_wo",
	})
	b.expect(tags, map[string]string{"aws_ebs_volume.tagged": `{"Env":"test","Owner":"platform"}`, "aws_ebs_volume.opaque_tags": ""})

	// Without the files, whatever is unknown with them must still be.
	bare := f.withoutFiles()
	for _, r := range b.Resources {
		for _, path := range r.Unknown {
			if !slices.ContainsFunc(bare.resource(r.Address).Unknown, func(other result.Path) bool { return startsWith(path, other) }) {
				t.Errorf("without its files, %v of %s is called absent", path, r.Address)
			}
		}
	}
	bare.expect(unknown, map[string]string{"aws_ebs_volume.omitted": "", `aws_ebs_volume.mixed["nulled"]`: "encrypted"})
}

func TestReferrers(t *testing.T) {
	onBothBinaries(t, "referrers", func(f *fixture) {
		want := map[string]string{
			"late":        "",
			`to_key["a"]`: `key["a"]`, `to_key["b"]`: "",
			`to_value["a"]`: "", `to_value["b"]`: `value["xb"]`,
			"to_element[0]": "", "to_element[1]": "element[0]", "to_element[2]": "element[1]",
			"to_slice[0]": "", "to_slice[1]": "slice", "to_slice[2]": "slice",
			"to_product[0]": `product["y1"]`, "to_product[1]": `product["y3"]`,
			"to_choice[0]": "", "to_choice[1]": "choice",
			"to_doubt[0]": "?", "to_doubt[1]": "?",
			`to_merge["a"]`: "merge", `to_merge["b"]`: "",
			`to_flatten["a"]`: `flatten["a1"]`, `to_flatten["b"]`: `flatten["b1"]`,
			`to_set["a"]`: `set["name-a"]`, `to_set["b"]`: `set["name-b"]`,
			"to_try[0]":  "try",
			"to_json[0]": "", "to_json[1]": "json",
			`to_module["a"]`: `module.m["a"].inner`, `to_module["b"]`: `module.m["b"].inner`,
		}
		full := map[string]string{`module.m["a"].terraform_data.inner`: "", `module.m["b"].terraform_data.inner`: "output"}
		for name, from := range want {
			full["terraform_data."+name] = from
		}
		f.withFiles().expect(referrers, full)

		// Locals hide some of them from the plan, which must then admit to doubt.
		for _, r := range f.withoutFiles().Resources {
			if exact, listed := full[r.Address]; listed && referrers(r) != exact && !r.ReferrersUnknown {
				f.Errorf("without the files, %s has %q and no doubt; want %q", r.Address, referrers(r), exact)
			}
		}
	})
}

func TestReferrersFromThePlanAlone(t *testing.T) {
	onBothBinaries(t, "referrers_plain", func(f *fixture) {
		for _, b := range []built{f.withFiles(), f.withoutFiles()} {
			b.expect(referrers, map[string]string{
				`terraform_data.bucket["a"]`: `lock["a"]`, `terraform_data.bucket["b"]`: "module.m.inner", `terraform_data.bucket["c"]`: "",
				`terraform_data.log["b"]`: `each["b"]`, "module.m.terraform_data.inner": "output",
			})
		}
		// A local casts doubt only on what it could reach.
		f.withoutFiles().expect(referrers, map[string]string{"terraform_data.given": "?", "module.hidden.terraform_data.other": "?"})
	})
}

func providerOf(r *result.Resource) string { return r.Provider.Address }

func describeProviders(b built) (lines []string) {
	for _, p := range b.providers {
		lines = append(lines, fmt.Sprintf("%s %s unknown(%s) literal(%s) :%d", p.Address, p.Config, dotted(p.Unknown), dotted(p.Literal), p.At.Locate("").Line))
	}
	return lines
}

func TestProviders(t *testing.T) {
	onBothBinaries(t, "providers", func(f *fixture) {
		for _, b := range []built{f.withFiles(), f.withoutFiles()} {
			b.expect(providerOf, map[string]string{
				"tls_private_key.root": "provider.tls", "random_pet.implied": "provider.random",
				"module.inherits.tls_private_key.this":               "provider.tls",
				"module.passed[0].module.inner.tls_private_key.this": "provider.tls.us",
				"module.own.tls_private_key.this":                    "module.own.provider.tls",
			})
			var calls []string
			for _, m := range b.Modules {
				calls = append(calls, m.Address+" "+m.Source)
			}
			same(f.T, []string{
				"module.inherits ./key", "module.own ./own", "module.passed ./outer", "module.passed.module.inner ../key",
				"module.renamed ./renamed", "module.renamed.module.inner ../key",
			}, calls)
		}
		// Terraform goes by source here, although its plan's configuration goes by name.
		f.withFiles().expect(providerOf, map[string]string{"module.renamed.module.inner.tls_private_key.this": "provider.tls.us"})
		same(f.T, []string{
			`module.own.provider.tls {"proxy":[{"url":"http://own.invalid"}]} unknown() literal() :2`,
			`provider.random {} unknown() literal() :28`,
			`provider.tls {"proxy":[{"password":"named-like-a-credential","url":"http://eu.invalid","username":"marked-sensitive"}]} unknown() literal() :13`,
			`provider.tls.us {"proxy":[{"url":"http://us.invalid"}]} unknown() literal(proxy.0.url) :20`,
		}, describeProviders(f.withFiles()))

		f.secrets = &result.Secrets{}
		same(f.T, []string{
			`module.own.provider.tls {"proxy":[{}]} unknown(proxy.0.url) literal() :0`,
			`provider.random {} unknown() literal() :0`,
			`provider.tls {"proxy":[{}]} unknown(proxy.0.password proxy.0.url proxy.0.username) literal() :0`,
			`provider.tls.us {"proxy":[{"url":"http://us.invalid"}]} unknown() literal(proxy.0.url) :0`,
		}, describeProviders(f.withoutFiles()))
		same(f.T, []string{"marked-sensitive", "named-like-a-credential"}, slices.Sorted(slices.Values(f.secrets.Values())))
	})
}

func TestProviderForEach(t *testing.T) {
	t.Parallel()
	planFixture(t, "tofu", "provider_for_each").withFiles().expect(func(r *result.Resource) string { return providerOf(r) + string(r.Provider.Config) },
		map[string]string{
			`tls_private_key.direct["a"]`:           `provider.tls.zone["us"]{"proxy":[{"url":"http://us.invalid"}]}`,
			`module.key["eu"].tls_private_key.this`: `provider.tls.zone["eu"]{"proxy":[{"url":"http://eu.invalid"}]}`,
		})
}

func TestWhatAChangeLeavesAlone(t *testing.T) {
	onBothBinaries(t, "history", func(f *fixture) {
		for _, b := range []built{f.withFiles(), f.withoutFiles()} {
			b.expect(func(r *result.Resource) string {
				switch {
				case r.Prior == nil:
					return "new"
				case r.Prior.Lifecycle != nil || r.Prior.Provisioners != nil:
					return "with what state does not record"
				case r.Prior.Address == r.Address && referrers(r.Prior) == referrers(r):
					return "same"
				}
				return fmt.Sprintf("%s was [%s], is [%s]", r.Prior.Name, referrers(r.Prior), referrers(r))
			}, map[string]string{
				`terraform_data.bucket["bare"]`: "same", `terraform_data.bucket["kept"]`: "same", `terraform_data.lock["locked"]`: "new",
				"terraform_data.named": "named was [by_name], is []", "terraform_data.derived": "derived was [?], is []",
				`terraform_data.bucket["unlocked"]`: `bucket was [lock["unlocked"]], is []`,
				`terraform_data.bucket["locked"]`:   `bucket was [], is [lock["locked"]]`,
				"terraform_data.new_name[0]":        "old_name was [], is []",
			})
			same(f.T, result.Changes{Add: 1, Remove: 5, Move: 1, Forget: 1, Total: 8}, b.Changes)
		}

		b := f.build(Unit{Tree: f.tree("."), At: result.Position{File: "fallback", Line: 1}})
		b.expect(func(r *result.Resource) string { return fmt.Sprint(r.At.Locate("input")) }, map[string]string{
			`terraform_data.lock["unlocked"]`: "{main.tf 4}", "terraform_data.forgotten": "{main.tf 11}",
			"module.m.terraform_data.dropped": "{main.tf 17}", "terraform_data.dropped": "{fallback 1}",
		})
		same(f.T, []result.Move{{From: "terraform_data.old_name", To: "terraform_data.new_name[0]"}}, b.Moves)
		same(f.T, []result.Removal{{From: "terraform_data.forgotten", Forget: true, At: result.Position{File: "main.tf", Line: 11}}}, b.Removals)
	})
}

func TestUnitOfABatch(t *testing.T) {
	onBothBinaries(t, "batch", func(f *fixture) {
		unit := Unit{
			Prefix: "module.u1", Tree: f.tree("unit"), Variables: map[string]cty.Value{"size": cty.NumberIntVal(1)},
			Providers: map[string]*result.Provider{}, Needs: result.Needs{Document: true},
		}
		b := f.build(unit)
		same(f.T, planAlone(f), settled(decode(f.T, b.Document)))

		b.AssumeDeleted()
		same(f.T, result.Changes{Remove: 8, Total: 8}, b.Changes)
		for _, entry := range rawjson.Elements(rawjson.Get(b.Document, "resource_changes")) {
			if change := rawjson.Split(rawjson.Get(entry, "change")); string(change["actions"]) != `["delete"]` || !rawjson.IsObject(change["before"]) {
				f.Errorf("whole-plan policies would not see the delete: %s", entry)
			}
		}

		unit.Widened = []string{"terraform_data.server", "module.team"}
		b = f.build(unit)
		deferred := map[string]bool{}
		for _, r := range b.Resources {
			deferred[strings.ReplaceAll(r.Address, "terraform_data.", "")] = r.Deferred
		}
		same(f.T, map[string]bool{
			"server[*]": true, "module.user.uses": true, "module.user.free": false, "after": false, "apart": false,
			"module.team[*].space[*]": true, "module.team[*].pair[0]": true, "module.team[*].pair[1]": true,
		}, deferred)
		same(f.T, result.Deferred, b.Status)
	})
}

// planAlone plans the fixture's unit as a root of its own.
func planAlone(f *fixture) map[string]any {
	f.Helper()
	cmd := exec.Command("bash", "-ec", "($0 init; $0 plan -out=tfplan) >&2; $0 show -json tfplan", testenv.Tool(f, filepath.Base(f.Name())))
	cmd.Dir, cmd.Env = filepath.Join(f.dir, "unit"), testenv.Env(f)
	out, err := cmd.Output()
	if err != nil {
		f.Fatal(err)
	}
	return settled(decode(f.T, out))
}

// settled drops what differs between two runs, and sorts the lists that Terraform leaves unsorted.
func settled(plan map[string]any) map[string]any {
	delete(plan, "timestamp")
	root := plan["planned_values"].(map[string]any)["root_module"].(map[string]any)
	for _, list := range []any{root["child_modules"], plan["relevant_attributes"]} {
		slices.SortFunc(list.([]any), func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	}
	return plan
}
