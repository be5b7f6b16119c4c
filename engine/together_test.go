package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/debuglog"
)

const manyRoots = `-- modules/app/main.tf --
variable "name" { type = string }
data "aws_region" "here" {}
data "aws_caller_identity" "me" {}
resource "aws_instance" "i" {
  ami           = "ami-1"
  instance_type = "t3.micro"
  user_data     = templatefile("${path.module}/user.tftpl", { name = var.name })
  tags = {
    Region    = data.aws_region.here.region
    Account   = data.aws_caller_identity.me.account_id
    Workspace = terraform.workspace
    Own       = try(file("own.txt"), "none")
    Paths     = "${path.module} ${path.root} ${path.cwd} ${abspath(path.root)} ${fileexists("${path.cwd}/own.txt")}"
  }
}
-- modules/app/user.tftpl --
hello ${name}
-- a/main.tf --
provider "aws" {
  region = "eu-west-1"
  default_tags {
    tags = { Owner = "a" }
  }
}
variable "name" { sensitive = true }
module "app" {
  source = "../modules/app"
  name   = var.name
}
-- a/own.txt --
of a
-- a/facts.hcl --
mock_data "aws_caller_identity" {
  defaults = { account_id = "1" }
}
-- b/main.tf --
provider "aws" { region = "cn-north-1" }
module "app" {
  source = "../modules/app"
  name   = "b"
}
-- reads/main.tf --
resource "aws_instance" "i" {
  ami           = "ami-1"
  instance_type = "t3.micro"
}
resource "terraform_data" "unknown" {
  count = aws_instance.i.root_block_device[0].volume_size
}
resource "terraform_data" "files" { input = [for name in fileset(".", "*.txt") : filemd5((name))] }
-- reads/one.txt --
-- does-not-read/main.tf --
resource "aws_instance" "i" {
  ami           = "ami-1"
  instance_type = "t3.micro"
}
resource "terraform_data" "blocks" { input = length([for i in [aws_instance.i] : lookup(i, "root_block_device")][0]) }
resource "random_pet" "p" {}
output "secret" {
  value     = random_pet.p.id
  sensitive = true
}
-- invalid/main.tf --
resource "aws_instance" "i" { amii = "x" }
-- fails/main.tf --
resource "terraform_data" "x" { input = file("own.txt") }
-- unreadable/main.tf --
resource {
-- nested/main.tf --
resource "terraform_data" "x" { input = templatefile("outer.tftpl", {}) }
-- nested/outer.tftpl --
${fileexists("outer.tftpl")}
-- json/main.tf.json --
{"resource": {"terraform_data": {"x": {"input": "${fileexists(\"own.txt\")}"}}}}
-- json/own.txt --
`

// unstable matches what differs between any two runs of Terraform.
var unstable = regexp.MustCompile(`"timestamp":"[^"]*"|"relevant_attributes":.*?}]`)

// everything describes all that a policy or a report could learn from a plan.
func everything(t *testing.T, plan *result.Plan) string {
	t.Helper()
	parts := []any{plan.Diagnostics}
	for _, d := range plan.Deployments {
		parts = append(parts, d.Input(), d.Variables, d.StateKey)
		for _, u := range d.Units {
			parts = append(parts, u.Unit, u.Modules, unstable.ReplaceAllString(string(u.Document), ""))
			for _, r := range u.Resources {
				parts = append(parts, r.At.Locate("tags"), r.AfterSensitive, r.Tracer.Origin(nil).WaitsFor)
			}
		}
	}
	text, err := json.MarshalIndent(parts, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), ",", ",\n")
}

func TestPreviewsTogetherAreAsAlone(t *testing.T) {
	onEveryBinary(t, manyRoots, func(r *rootTest) {
		r.options.Needs = result.Needs{Referrers: true, Document: true, DataSources: true}
		var targets []Target
		for _, dir := range []string{"a", "a", "b", "reads", "does-not-read", "invalid", "fails", "unreadable", "nested", "json"} {
			target := r.target
			target.Dir, target.Preview = dir, true
			targets = append(targets, target)
		}
		targets[0].Variables, targets[0].Facts = []Variable{{Name: "name", Text: "first-secret"}}, []Facts{{Path: r.target.path("a/facts.hcl"), Name: "a/facts.hcl"}}
		targets[1].Variables, targets[1].Workspace = []Variable{{Name: "name", Text: "second-secret"}}, "prod"

		e := New(r.options)
		defer e.Close()
		var log bytes.Buffer
		together := make([]*result.Plan, len(targets))
		logged := debuglog.With(r.Context(), slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})))
		e.Together(logged, len(targets), func(ctx context.Context, i int) { together[i] = e.Plan(ctx, targets[i]) })

		var alone []string
		for _, match := range regexp.MustCompile(`batch planned" size=1 .*units=\[(.*)\]`).FindAllStringSubmatch(log.String(), -1) {
			alone = append(alone, match[1])
		}
		if got := fmt.Sprint(alone); got != "[nested json invalid fails]" {
			r.Errorf("these were planned alone: %s", got)
		}
		for i, target := range targets {
			if diff := cmp.Diff(everything(r.T, e.Plan(r.Context(), target)), everything(r.T, together[i])); diff != "" {
				r.Errorf("%s (-alone +together):\n%s", target.Dir, diff)
			}
		}
	})
}
