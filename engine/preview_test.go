package engine

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/debuglog"
)

func newPreviewTest(t *testing.T, archive string) *rootTest {
	t.Helper()
	t.Parallel()
	r := newRootTest(t, archive)
	r.target.Preview = true
	return r
}

func offlineAWS(alias, region string) string {
	return fmt.Sprintf(`provider "aws" {
  %s
  region                      = %q
  access_key                  = "test"
  secret_key                  = "test"
  skip_credentials_validation = true
  skip_requesting_account_id  = true
  skip_metadata_api_check     = true
  default_tags {
    tags = { Owner = "platform", Ignored = "x" }
  }
  ignore_tags {
    keys = ["Ignored"]
  }
}
`, alias, region)
}

// leaves gives the primitives of every resource, by address and path.
func (r *rootTest) leaves() map[string]any {
	r.Helper()
	plan, found := r.plan(), map[string]any{}
	if result.HasErrors(plan.Diagnostics) {
		r.Fatalf("%+v", plan.Diagnostics)
	}
	var walk func(path string, v any)
	walk = func(path string, v any) {
		switch v := v.(type) {
		case map[string]any:
			for key, part := range v {
				walk(path+"."+key, part)
			}
		case []any:
			for i, part := range v {
				walk(fmt.Sprint(path, ".", i), part)
			}
		default:
			found[path] = v
		}
	}
	for _, resource := range plan.Deployments[0].Units[0].Resources {
		var after any
		if err := json.Unmarshal(resource.After, &after); err != nil {
			r.Fatal(err)
		}
		walk(resource.Address, after)
	}
	return found
}

// agreesWithRealPlan compares a preview with the real provider's plan, apart from the leaves with these endings.
func (r *rootTest) agreesWithRealPlan(unseen ...string) {
	r.Helper()
	previewed := r.leaves()
	r.target.Preview = false
	planned := r.leaves()
	for path := range planned {
		for _, ending := range unseen {
			if _, seen := previewed[path]; strings.HasSuffix(path, ending) && !seen {
				delete(planned, path)
			}
		}
	}
	if diff := cmp.Diff(planned, previewed); diff != "" {
		r.Errorf("-plan +preview:\n%s", diff)
	}
	r.Logf("%d values agree", len(planned))
}

func TestPreviewHasTheDefaultsOfARealPlan(t *testing.T) {
	newPreviewTest(t, "-- root/main.tf --\n"+offlineAWS("", "eu-west-1")+`
resource "aws_lb" "each" {
  for_each           = toset(["application", "network"])
  load_balancer_type = each.key
  subnets            = ["subnet-1"]
}
resource "aws_kms_key" "k" {}
resource "aws_sqs_queue" "q" { kms_master_key_id = aws_kms_key.k.arn }
resource "aws_db_instance" "db" {
  instance_class = "db.t3.micro"
  password       = "not-for-the-cache"
}
resource "aws_lambda_function" "f" {
  function_name = "f"
  role          = "arn:aws:iam::111122223333:role/f"
  package_type  = "Image"
  image_uri     = "image"
}
resource "aws_security_group" "g" {
  ingress {
    from_port   = 22
    to_port     = 22
    protocol    = "tcp"
    cidr_blocks = ["10.0.0.0/8"]
  }
  ingress {
    from_port = 22
    to_port   = 22
    protocol  = "tcp"
    self      = true
  }
}
resource "aws_instance" "i" {
  ami           = "ami-1"
  instance_type = "t3.micro"
  metadata_options { http_tokens = "required" }
  ebs_block_device { device_name = "a" }
  ebs_block_device {
    device_name           = "b"
    delete_on_termination = false
  }
}
resource "aws_s3_bucket_lifecycle_configuration" "l" {
  bucket = "b"
  rule {
    id     = "r"
    status = "Enabled"
    filter { prefix = "x" }
    expiration { days = 1 }
  }
}
resource "random_password" "p" { length = 8 }
resource "tls_private_key" "t" { algorithm = "RSA" }
`).agreesWithRealPlan(".region")
}

func TestPreviewHasDefaultsOfOtherClouds(t *testing.T) {
	newPreviewTest(t, `-- root/main.tf --
provider "google" {
  alias           = "kept"
  deletion_policy = "PREVENT"
}
resource "google_pubsub_topic" "kept" {
  provider = google.kept
  name     = "t"
}
resource "aws_chime_voice_connector" "c" {
  name               = "c"
  require_encryption = true
}
resource "google_storage_bucket" "b" {
  name     = "b"
  location = "EU"
}
resource "google_compute_instance" "i" {
  name         = "i"
  machine_type = "e2-small"
  boot_disk { source = "d" }
  network_interface { network = "default" }
}
resource "azurerm_windows_function_app" "f" {
  name                 = "f"
  location             = "westeurope"
  resource_group_name  = "g"
  storage_account_name = "files"
  service_plan_id      = "/subscriptions/11111111-1111-1111-1111-111111111111/resourceGroups/g/providers/Microsoft.Web/serverFarms/p"
  site_config {}
}
resource "kubernetes_service_account_v1" "s" {
  metadata { name = "s" }
}
`).expect(`"storage_class":"STANDARD"`, `"can_ip_forward":false`, `"auto_delete":true`, `"client_certificate_mode":"Optional"`, `"minimum_tls_version":"1.2"`,
		`"automount_service_account_token":true`, `{"deletion_policy":"PREVENT",`, `"deletion_policy":"DELETE"`,
		"!dummy", "!us-east-1", `!"zone"`, "!No defaults")
}

func TestPreviewNamesTypesWithoutDefaults(t *testing.T) {
	newPreviewTest(t, `-- root/main.tf --
resource "helm_release" "h" {
  count = 2
  name  = "h"
  chart = "h"
}
resource "aws_lambda_function" "bare" {
  function_name = "f"
  role          = "r"
}
resource "aws_kms_key" "k" {}
`).expect("unit planned", "note root/main.tf:1 No defaults for helm_release: ", "note root/main.tf:6 No defaults for aws_lambda_function: ",
		`"enable_key_rotation":false`, `!"memory_size"`)
}

func TestDefaultsAreCachedWithoutArguments(t *testing.T) {
	r := newPreviewTest(t, `-- root/main.tf --
resource "random_password" "p" {
  length           = 8
  override_special = "an-argument"
}
resource "local_sensitive_file" "f" {
  filename = "an-argument"
  content  = var.secret
}
variable "secret" {}
`)
	cache := t.TempDir()
	r.options.Env = append(r.options.Env, "STACKGATE_CACHE="+cache)
	plan := func(secret string) (after, log string) {
		var written bytes.Buffer
		r.target.Variables = []Variable{{Name: "secret", Text: secret}}
		e := New(r.options)
		planned := e.Plan(debuglog.With(t.Context(), slog.New(slog.NewTextHandler(&written, &slog.HandlerOptions{Level: slog.LevelDebug}))), r.target)
		_ = e.Close()
		for _, resource := range planned.Deployments[0].Units[0].Resources {
			after += strings.ReplaceAll(string(resource.After), secret, "")
		}
		return after, written.String()
	}
	const started = "provider process started"
	cold, coldLog := plan("first-secret")
	warm, warmLog := plan("second-secret")
	if cold != warm || !strings.Contains(warm, `"special":true`) || !strings.Contains(coldLog, started) || strings.Contains(warmLog, started) {
		t.Errorf("cold: %s\n%s\nwarm: %s\n%s", cold, coldLog, warm, warmLog)
	}
	entries := 0
	err := filepath.WalkDir(filepath.Join(cache, "defaults"), func(path string, entry fs.DirEntry, err error) error {
		if content, _ := os.ReadFile(path); err == nil && !entry.IsDir() {
			if entries++; bytes.Contains(content, []byte("an-argument")) || bytes.Contains(content, []byte("-secret")) {
				t.Errorf("%s holds %q", path, content)
			}
			return os.WriteFile(path, content[:len(content)-3], 0o600)
		}
		return err
	})
	if err != nil || entries != 2 {
		t.Errorf("%d entries, %v", entries, err)
	}
	if mended, _ := plan("third-secret"); mended != cold {
		t.Errorf("with a damaged cache: %s", mended)
	}
}

func TestPreviewReadsDataSourcesAsTheProviderDoes(t *testing.T) {
	var root strings.Builder
	for i, region := range []string{"eu-west-1", "cn-north-1", "us-gov-west-1", "us-iso-east-1", "us-isob-east-1", "eu-isoe-west-1", "us-isof-south-1", "eusc-de-east-1"} {
		fmt.Fprintf(&root, "%smodule \"m%d\" {\n source = \"./m\"\n providers = { aws = aws.p%[2]d }\n}\n", offlineAWS(fmt.Sprintf("alias = \"p%d\"", i), region), i)
	}
	newPreviewTest(t, "-- root/main.tf --\n"+root.String()+`
data "aws_region" "own" {
  provider = aws.p0
  region   = "us-west-2"
}
data "aws_service_principal" "own" {
  provider     = aws.p0
  region       = "us-west-2"
  service_name = "s3"
}
resource "terraform_data" "own" { input = [data.aws_region.own, data.aws_service_principal.own] }
-- root/m/main.tf --
terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}
variable "region" { default = null }
data "aws_partition" "here" {}
data "aws_region" "here" {
  count  = 1
  region = var.region
}
data "aws_default_tags" "here" {}
data "aws_service_principal" "each" {
  for_each     = toset(["logs", "lambda", "ec2", "s3", "codedeploy", "elasticmapreduce", "cloudhsm", "config", "workspaces", "dms", "eks"])
  service_name = each.key
}
data "aws_arn" "a" { arn = "arn:${data.aws_partition.here.partition}:s3:::b/c:d" }
resource "terraform_data" "seen" {
  input = [data.aws_partition.here, data.aws_region.here[*], data.aws_default_tags.here, data.aws_service_principal.each, data.aws_arn.a]
}
`).agreesWithRealPlan(".description")
}

func TestPreviewDoesNotGuessARegion(t *testing.T) {
	onEveryBinary(t, `-- root/main.tf --
variable "region" { type = string }
provider "aws" { region = "eu-west-1" }
provider "aws" {
  alias  = "asked"
  region = var.region
  default_tags {
    tags = { Owner = "platform", Region = var.region }
  }
}
provider "aws" {
  alias  = "new"
  region = "xx-moon-1"
}
data "aws_region" "own" { region = var.region }
data "aws_region" "asked" { provider = aws.asked }
data "aws_default_tags" "asked" { provider = aws.asked }
data "aws_partition" "new" { provider = aws.new }
data "aws_region" "widened" { count = length(var.region) }
check "scoped" {
  data "aws_region" "scoped" {}
  assert {
    condition     = data.aws_region.scoped.region != ""
    error_message = "No region."
  }
}
resource "terraform_data" "a" {
  input = { own = data.aws_region.own.id, asked = data.aws_region.asked.id, new = data.aws_partition.new.id, widened = data.aws_region.widened[0].id }
}
resource "terraform_data" "b" { input = data.aws_default_tags.asked.tags }
-- root/json.tf.json --
{"data": {"aws_region": {"json": {}}}, "resource": {"terraform_data": {"c": {"input": "\"${data.aws_region.json.region}\""}}}}
`, func(r *rootTest) {
		r.target.Preview = true
		r.expect(` 26} {"input":{}}`, ` 29} {"input":{"Owner":"platform"}}`, `{"input":"\"eu-west-1\""}`, "!error ", "!sink_")
	})
}

func (r *rootTest) giveFacts(names ...string) {
	r.target.Preview, r.target.Facts = true, nil
	for _, name := range names {
		r.target.Facts = append(r.target.Facts, Facts{Path: r.target.path(name), Name: name})
	}
}

func TestFacts(t *testing.T) {
	onEveryBinary(t, `-- root/main.tf --
provider "aws" { region = "eu-west-1" }
module "each" {
  for_each = toset(["a", "b"])
  source   = "./m"
}
module "one" { source = "./m" }
data "aws_region" "here" {}
data "aws_iam_policy_document" "wide" {
  statement { actions = ["*"] }
}
data "aws_ssm_parameter" "p" { name = "p" }
data "aws_vpc" "v" {}
data "terraform_remote_state" "net" { backend = "local" }
resource "terraform_data" "code" {
  input = [data.aws_region.here.region, data.aws_region.here.description, jsondecode(data.aws_iam_policy_document.wide.json).Statement[0].Action]
}
resource "terraform_data" "nested" { input = data.aws_vpc.v.cidr_block_associations[0] }
resource "terraform_data" "state" { input = data.terraform_remote_state.net.outputs.vpc }
resource "terraform_data" "secret" { input = data.aws_ssm_parameter.p.value }
-- root/m/main.tf --
data "aws_caller_identity" "me" { count = 2 }
resource "terraform_data" "accounts" { input = data.aws_caller_identity.me[*].account_id }
-- first.tfmock.hcl --
override_data {
  target = module.each["b"].data.aws_caller_identity.me[1]
  values = { account_id = "b1" }
}
override_data {
  target = module.each.data.aws_caller_identity.me
  values = { account_id = "each" }
}
mock_data "aws_caller_identity" {
  defaults = { account_id = "first" }
}
mock_data "aws_region" {
  defaults = { region = "us-east-1", description = upper("ie") }
}
mock_data "aws_iam_policy_document" {
  defaults = { json = "{}" }
}
mock_data "aws_ssm_parameter" {
  defaults = { value = "a-secret-fact" }
}
mock_data "aws_vpc" {
  defaults = { cidr_block_associations = [{ state = "associated" }] }
}
mock_data "terraform_remote_state" {
  defaults = { outputs = { vpc = "vpc-1" } }
}
-- second.tfmock.hcl --
mock_data "aws_caller_identity" {
  defaults = { account_id = "second" }
}
mock_resource "aws_vpc" {}
override_data {
  target = data.aws_vpc.misspelt
}
`, func(r *rootTest) {
		r.giveFacts("first.tfmock.hcl", "second.tfmock.hcl")
		r.expect(`module.each["a"].terraform_data.accounts at {root/m/main.tf 2} {"input":["each","each"]}`, `{"input":["each","b1"]}`,
			`module.one.terraform_data.accounts at {root/m/main.tf 2} {"input":["second","second"]}`,
			`{"input":["eu-west-1","IE","*"]}`, `{"input":{"state":"associated"}}`, `{"input":"vpc-1"}`,
			"from first.tfmock.hcl, and nothing checked them: aws_region (description); aws_ssm_parameter (value); ",
			"from second.tfmock.hcl, and nothing checked them: aws_caller_identity (account_id).",
			"warning second.tfmock.hcl:4 Facts are only for data sources", "warning second.tfmock.hcl:5 No such data source", "!sink_")
		r.expectSecrets("a-secret-fact")
	})
}

func TestBadFacts(t *testing.T) {
	r := newPreviewTest(t, "-- root/main.tf --\ndata \"aws_availability_zones\" \"up\" {}\n")
	r.giveFacts("facts.hcl")
	r.expect("error facts.hcl:", "unit errored")
	if diags := Validate(r.target, r.options.Secrets); !result.HasErrors(diags) {
		t.Errorf("a missing file of facts is valid: %+v", diags)
	}
	const zones = "mock_data \"aws_availability_zones\" {\n defaults = {\n%s\n}\n}\n"
	for text, want := range map[string]string{
		"mock_data {":                                      "error facts.hcl:1 Unclosed",
		"mock_date \"a\" {}":                               `Did you mean "mock_data"?`,
		"mock_data \"a\" { values = {} }":                  "error facts.hcl:1 Unsupported argument",
		"mock_data \"a\" { defaults = [] }":                "error facts.hcl:1 Invalid defaults",
		"mock_data \"a\" { defaults = var.x }":             "error facts.hcl:1 Variables not allowed",
		"mock_data \"a\" {}\nmock_data \"a\" {}":           "error facts.hcl:2 ",
		"override_data {}":                                 "error facts.hcl:1 Missing required argument",
		"override_data { target = aws_vpc.main }":          "error facts.hcl:1 Invalid target",
		"mock_data \"aws_availability_zoness\" {}":         `warning facts.hcl:1 No such data source`,
		fmt.Sprintf(zones, "namez = []"):                   `error facts.hcl:3 Fact does not fit aws_availability_zones: There is no attribute "namez". Did you mean "names"?`,
		fmt.Sprintf(zones, `names = "hunter2"`):            "error facts.hcl:3 Fact does not fit aws_availability_zones: In names: give a value of the type list of string.",
		"\ufeff" + fmt.Sprintf(zones, "names = []\r") + "": "note facts.hcl:1 Facts were assumed",
	} {
		if err := os.WriteFile(r.target.path("facts.hcl"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		r.expect(want, "!hunter2")
	}
}

func TestFactsInAStack(t *testing.T) {
	r := newPreviewTest(t, `-- root/main.tfcomponent.hcl --
required_providers {
  aws       = { source = "hashicorp/aws" }
  terraform = { source = "terraform.io/builtin/terraform" }
}
provider "terraform" "main" {}
variable "region" { type = string }
provider "aws" "main" {
  config { region = var.region }
}
component "c" {
  for_each  = toset(["x", "y"])
  source    = "./m"
  providers = { aws = provider.aws.main, terraform = provider.terraform.main }
}
-- root/main.tfdeploy.hcl --
deployment "dev" { inputs = { region = "eu-west-1" } }
deployment "prod" { inputs = { region = "cn-north-1" } }
-- root/m/main.tf --
data "aws_partition" "here" {}
data "aws_caller_identity" "me" {}
resource "terraform_data" "seen" { input = [data.aws_partition.here.id, data.aws_caller_identity.me.account_id] }
-- prod.tfmock.hcl --
override_data {
  target = data.aws_caller_identity.me
  values = { account_id = "any" }
}
override_data {
  target = component.c["y"].data.aws_caller_identity.me
  values = { account_id = "y" }
}
`)
	r.giveFacts("prod.tfmock.hcl")
	r.target.Kind, r.target.Facts[0].Deployment = Stack, "prod"
	plan, got := r.plan(), ""
	for _, d := range plan.Deployments {
		for _, u := range d.Units {
			for _, resource := range u.Resources {
				got += string(resource.After)
			}
		}
	}
	if want := `{"input":["aws",null]}{"input":["aws",null]}{"input":["aws-cn","any"]}{"input":["aws-cn","y"]}`; got != want || result.HasErrors(plan.Diagnostics) {
		t.Errorf("got %s, %+v", got, plan.Diagnostics)
	}
}
