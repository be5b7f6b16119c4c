package standin_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/internal/testenv"
	"github.com/stackgate/stackgate/internal/testprovider"
)

const everyKind = `
resource "terraform_data" "pending" { input = timestamp() }
ephemeral "probe_token" "t" { depends_on = [terraform_data.pending] }
resource "probe_thing" "all" {
  name     = provider::probe::shout("hi")
  secret   = "s"
  password = ephemeral.probe_token.t.value
  anything = { n = 1, l = [true, "x"] }
  one      = { label = "a" }
  list     = [{ label = "b" }, { label = "c", serial = "7" }]
  set      = [{ label = "d" }, { label = "e" }]
  map      = { k = { label = "f" } }
  one_block { label = "g" }
  list_block { label = "h" }
  set_block { label = "i" }
}
resource "probe_thing" "next" { name = probe_thing.all.id }
`

func TestStandInPlansTheConfigurationAndNothingElse(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		endpoint := testprovider.Listen(t)
		o := b.preview(b.root(everyKind + `provider "probe" { endpoint = "` + endpoint.Address + `" }`)).ok()
		o.plans("probe_thing.all", `{"id": "?", "zone": "?", "tier": "?", "name": "HI", "secret": "s",
			"anything": {"n": 1, "l": [true, "x"]},
			"one": {"label": "a", "serial": "?"},
			"list": [{"label": "b", "serial": "?"}, {"label": "c", "serial": "7"}],
			"set": [{"label": "d", "serial": "?"}, {"label": "e", "serial": "?"}],
			"map": {"k": {"label": "f", "serial": "?"}},
			"one_block": {"label": "g", "serial": "?"},
			"list_block": [{"label": "h", "serial": "?"}],
			"set_block": [{"label": "i", "serial": "?"}]}`)
		o.plans("probe_thing.next", `{"id": "?", "zone": "?", "tier": "?", "name": "?", "anything": "?", "list_block": [], "set_block": []}`)
		if marks := o.changes["probe_thing.all"].AfterSensitive.(map[string]any); marks["secret"] != true {
			t.Errorf("secret is not sensitive: %v", marks)
		}
		if calls := endpoint.Callers(); len(calls) > 0 {
			t.Errorf("the provider dialled %d times", len(calls))
		}
	})
}

func TestStandInAgainstState(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		const others = `
resource "probe_thing" "stripped" { secret = "s" }
resource "probe_thing" "old" {}
resource "probe_thing" "gone" {}`
		dir := b.root(everyKind + others)
		b.apply(dir)
		b.rewrite(dir, everyKind+`
resource "probe_thing" "stripped" {}
resource "probe_thing" "new" {}
resource "probe_thing" "imported" { name = "n" }
moved {
  from = probe_thing.old
  to   = probe_thing.new
}
import {
  to = probe_thing.imported
  id = "x"
}`)
		o := b.preview(dir).ok()
		for _, unchanged := range []string{"all", "next", "new"} {
			o.acts("probe_thing."+unchanged, tfjson.ActionNoop)
		}
		o.acts("probe_thing.gone", tfjson.ActionDelete)
		o.acts("probe_thing.stripped", tfjson.ActionUpdate)
		o.plans("probe_thing.stripped", `{"id": "?", "zone": "?", "tier": "?", "anything": "?", "list_block": [], "set_block": []}`)
		o.acts("probe_thing.imported", tfjson.ActionUpdate)
		o.says("warning", "Imported object was not read")
	})
}

func writeState(t *testing.T, dir, resources string) {
	t.Helper()
	state := `{"version": 4, "terraform_version": "1.10.0", "serial": 1, "lineage": "x", "resources": [` + resources + `]}`
	if err := os.WriteFile(filepath.Join(dir, "terraform.tfstate"), []byte(state), 0o600); err != nil {
		t.Fatal(err)
	}
}

func stored(source, resourceType, name, instance string) string {
	return `{"mode": "managed", "type": "` + resourceType + `", "name": "` + name + `", "provider": "provider[\"` + source + `\"]", "instances": [` + instance + `]}`
}

func TestStandInOnTheLegacySDK(t *testing.T) {
	t.Parallel()
	const aws = "registry.terraform.io/hashicorp/aws"
	const group = `{"schema_version": 1, "attributes": {"id": "sg-1", "description": "Managed by Terraform",
		"revoke_rules_on_delete": false, "tags": %TAGS%, "egress": [], "ingress": [{"from_port": 1, "to_port": 1, "protocol": "tcp",
		"cidr_blocks": ["10.0.0.0/8"], "description": "", "self": false, "ipv6_cidr_blocks": [], "prefix_list_ids": [], "security_groups": []}]}}`
	const body = ` {
  ingress {
    from_port   = 1
    to_port     = 1
    protocol    = "tcp"
    cidr_blocks = ["10.0.0.0/8"]
  }
}
`
	b := newBench(t, testenv.Tool(t, "terraform"), testenv.Env(t))
	dir := b.root(`resource "aws_security_group" "same"` + body + `resource "aws_security_group" "untagged"` + body +
		`resource "aws_security_group" "opened"` + strings.Replace(body, "10.0.0.0/8", "0.0.0.0/0", 1) + `
resource "aws_s3_bucket_policy" "p" {
  bucket = "b"
  policy = "{ \"b\": 1, \"a\": 2 }"
}`)
	writeState(t, dir, strings.Join([]string{
		stored(aws, "aws_security_group", "same", strings.Replace(group, "%TAGS%", "{}", 1)),
		stored(aws, "aws_security_group", "opened", strings.Replace(group, "%TAGS%", "{}", 1)),
		stored(aws, "aws_security_group", "untagged", strings.Replace(group, "%TAGS%", `{"Owner": "x"}`, 1)),
		stored(aws, "aws_s3_bucket_policy", "p", `{"attributes": {"id": "b", "bucket": "b", "policy": "{\"a\":2,\"b\":1}"}}`),
	}, ","))
	o := b.preview(dir).ok()
	o.acts("aws_security_group.same", tfjson.ActionNoop)
	o.acts("aws_s3_bucket_policy.p", tfjson.ActionNoop)
	o.acts("aws_security_group.opened", tfjson.ActionUpdate)
	o.acts("aws_security_group.untagged", tfjson.ActionUpdate)
}

func TestReadingWhatTheProviderMayFillInGivesAnUnknown(t *testing.T) {
	for _, tool := range []string{"terraform", "tofu"} {
		b := newBench(t, testenv.Tool(t, tool), testenv.Env(t))
		dir := b.root(`
resource "aws_instance" "i" { count = 1 }
resource "aws_iam_role" "r" { assume_role_policy = "{}" }
resource "sink_value" "v" {
  count = 1
  key   = "v"
  value = [
    aws_instance.i[count.index].root_block_device[0].volume_id,
    one(aws_instance.i[*].metadata_options[0].http_tokens),
    local.path,
  ]
}`)
		if err := os.WriteFile(filepath.Join(dir, "l.tf.json"), []byte(`{"locals": {"path": "${aws_iam_role.r.description}x"}}`), 0o600); err != nil {
			t.Fatal(err)
		}
		o := b.preview(dir).ok()
		for i, value := range o.sunk["v"].AsValueSlice() {
			if value.IsKnown() {
				t.Errorf("%s: element %d is %#v", tool, i, value)
			}
		}
		if !o.arguments["aws_instance.i[0]"].Unset([]any{"root_block_device"}) {
			t.Errorf("%s: the omitted block is not unset", tool)
		}
	}
}

func TestStandInReadsOlderAndMovedState(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		const random = "registry.terraform.io/hashicorp/random"
		dir := b.root(`
resource "random_string" "old" { length = 4 }
resource "random_password" "moved" { length = 4 }
moved {
  from = random_string.before
  to   = random_password.moved
}`)
		writeState(t, dir, stored(random, "random_string", "old", `{"attributes": {"length": 4, "result": "abcd", "retired": 1, "keepers": [1]}}`)+","+
			stored(random, "random_string", "before", `{"schema_version": 2, "attributes": {"length": 4, "result": "abcd"}}`))
		o := b.preview(dir).ok()
		o.acts("random_string.old", tfjson.ActionNoop)
		o.says("warning", "no longer fit, and were left out: keepers")
		o.acts("random_password.moved", tfjson.ActionUpdate)
		o.says("warning", "Move between types was not checked")
	})
}

func TestStandInNeverReadsData(t *testing.T) {
	t.Parallel()
	b := terraformBench(t)
	b.preview(b.root(`data "probe_fact" "f" {}`)).says("error", "Only the real provider can read probe_fact")
	b.preview(b.root(`
resource "terraform_data" "pending" {}
data "probe_fact" "f" { depends_on = [terraform_data.pending] }`)).ok().plans("data.probe_fact.f", `{"value": "?"}`)
}

func TestStandInOpensEphemeralResourcesAsUnknown(t *testing.T) {
	t.Parallel()
	b := terraformBench(t)
	b.preview(b.root(`
ephemeral "probe_token" "t" {}
resource "probe_thing" "t" {
  lifecycle {
    precondition {
      condition     = ephemeral.probe_token.t.value == "anything at all"
      error_message = "The value was known."
    }
  }
}`)).ok()
}

func TestMisspeltTypeGetsTerraformsOwnError(t *testing.T) {
	onBoth(t, func(_ *testing.T, b *bench) {
		o := b.preview(b.root("resource \"probe_thnig\" \"a\" {}\nresource \"probe_fact\" \"b\" {}"))
		o.says("error", `Did you mean "probe_thing"?`)
		o.says("error", "Did you intend to use")
	})
}

func TestSinkGivesExactValues(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		o := b.preview(b.root(`
resource "sink_value" "a" {
  key   = "a"
  value = { set = toset(["x"]), none = tolist([]), late = "id-${timestamp()}", secret = sensitive(1) }
}
resource "sink_value" "b" {
  key   = "b"
  value = jsondecode(timestamp())
}
resource "sink_value" "c" { key = "c" }`)).ok()
		for key, want := range map[string]cty.Value{
			"a": cty.ObjectVal(map[string]cty.Value{
				"set": cty.SetVal([]cty.Value{cty.StringVal("x")}), "none": cty.ListValEmpty(cty.DynamicPseudoType), "secret": cty.NumberIntVal(1),
				"late": cty.UnknownVal(cty.String).Refine().NotNull().StringPrefixFull("id-").NewValue(),
			}),
			"b": cty.DynamicVal,
			"c": cty.NullVal(cty.DynamicPseudoType),
		} {
			if got, ok := o.sunk[key]; !ok || !got.RawEquals(want) {
				t.Errorf("%s: got %#v, want %#v", key, got, want)
			}
		}
	})
}

func TestArgumentsTellNullFromUnknown(t *testing.T) {
	const twins = `
resource "probe_thing" "t" {
  for_each = { unset = null, late = timestamp() }
  tier     = each.value
  list_block { serial = each.value }
  set_block { serial = each.value }
}`
	for name, path := range map[string]string{
		"terraform": testenv.Tool(t, "terraform"), "tofu": testenv.Tool(t, "tofu"), "oldest": testenv.OldestTerraform(t),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBench(t, path, testprovider.Env(t))
			for _, o := range []outcome{b.preview(b.root(twins)).ok(), b.relay(b.root(twins)).ok()} {
				unset, late := o.arguments[`probe_thing.t["unset"]`], o.arguments[`probe_thing.t["late"]`]
				for _, path := range [][]any{{"tier"}, {"list_block", 0, "serial"}, {"set_block", 0, "serial"}} {
					if !unset.Unset(path) || late.Unset(path) {
						t.Errorf("%v: null is unset: %t; unknown is unset: %t", path, unset.Unset(path), late.Unset(path))
					}
				}
				if !late.Unset([]any{"id"}) || late.Unset([]any{"list_block"}) {
					t.Error("id should be unset, and list_block set")
				}
			}
		})
	}
}
