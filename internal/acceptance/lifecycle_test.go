package acceptance

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/testenv"
)

// judges runs a command that writes its result to a new file, and compares its findings. It returns the file.
func (s *sandbox) judges(exit int, want []string, args ...string) string {
	s.t.Helper()
	file := filepath.Join(s.t.TempDir(), "result.json")
	s.run(exit, append(args, "--format", "json", "--output", file)...)
	content, err := os.ReadFile(file)
	must(s.t, err)
	var r result.Result
	must(s.t, json.Unmarshal(content, &r))
	var got []string
	for _, f := range r.Findings {
		got = append(got, strings.TrimSpace(fmt.Sprintln(f.Outcome, f.Rule, f.Address, f.Attribute)))
	}
	if diff := cmp.Diff(want, got); diff != "" || r.Verdict.ExitCode() != exit {
		s.t.Fatalf("%q:\n%s\n%+v\n%+v", args, diff, r.Findings, r.Diagnostics)
	}
	return file
}

func TestTheLifeOfAChange(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"terraform", "tofu"} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			s := newSandbox(t, `
-- .gitignore --
.terraform*
*.tfstate*
tfplan
-- main.tf --
variable "dir" { type = string }
resource "terraform_data" "old" {}
-- next/main.tf.txt --
resource "random_id" "suffix" { byte_length = 2 }
resource "local_file" "note" {
  filename        = "${var.dir}/note"
  content         = random_id.suffix.hex
  file_permission = "0600"
}
-- policy/long.rego --
package stackgate.resource.long

deny contains "Write more." if count(input.after.content) < 8
`)
			outside := t.TempDir()
			s.env = append(s.env, "TF_VAR_dir="+outside, "TF="+program)
			with := func(args ...string) []string { return append(args, "--terraform", program) }
			s.shell(`git init -qb main; git add .; git commit -qm base; $TF init; $TF apply -auto-approve
				git checkout -qb review; cp next/main.tf.txt note.tf; git add .; git commit -qm note`)
			unknown := "unknown long local_file.note content"
			reviewed := s.judges(0, []string{unknown}, with("check", "--base", "main")...)

			s.shell(`git checkout -q main; git merge -q --no-ff review -m merge; sed -i s/0600/0666/ note.tf; git commit -qam slip
				$TF init; $TF plan -out tfplan`)
			apply := with("check", "--approved", reviewed, "--plan", "tfplan", ".")
			s.judges(1, []string{unknown, "deny unapproved_change local_file.note"}, apply...)
			s.shell(`git revert --no-edit HEAD; $TF plan -out tfplan`)
			s.judges(0, []string{unknown}, apply...)
			s.shell(`$TF apply tfplan`)

			s.judges(1, []string{"deny long local_file.note"}, with("audit")...)
			must(t, os.Remove(filepath.Join(outside, "note")))
			s.judges(0, []string{"deny drift local_file.note"}, with("audit")...)
		})
	}
}

func TestTheLifeOfAChangeOnAWS(t *testing.T) {
	t.Parallel()
	s := newSandbox(t, `
-- provider.tf --
`+testenv.MotoProvider+`
-- main.tf --
resource "aws_vpc" "main" { cidr_block = "10.0.0.0/16" }
resource "aws_security_group" "db" {
  name   = "db"
  vpc_id = aws_vpc.main.id
}
resource "aws_security_group" "web" {
  name   = "web"
  vpc_id = aws_vpc.main.id
  ingress {
    protocol    = "tcp"
    from_port   = 443
    to_port     = 443
    cidr_blocks = ["10.0.0.0/16"]
  }
  ingress {
    protocol        = "tcp"
    from_port       = 5432
    to_port         = 5432
    security_groups = [aws_security_group.db.id]
  }
}
resource "aws_cloudwatch_log_group" "app" {
  name              = "app"
  retention_in_days = 90
  tags              = { vpc = aws_vpc.main.id }
}
-- policy/retention.rego --
package stackgate.resource.retention

deny contains "Keep logs for 90 days." if input.after.retention_in_days < 90
`)
	var cloud string
	cloud, s.env = testenv.Moto(t)
	reviewed := s.judges(0, nil, "check")

	// The first apply stops halfway, so ids that were unknown at review are known to the second.
	s.shell(`terraform init; terraform apply -auto-approve -target aws_security_group.db
		sed -i 's/to_port         = 5432/to_port         = 9999/' main.tf`)
	s.judges(1, []string{"deny unapproved_change aws_security_group.web"}, "check", "--approved", reviewed)
	s.shell(`sed -i s/9999/5432/ main.tf; terraform plan -out tfplan`)
	s.judges(0, nil, "check", "--approved", reviewed, "--plan", "tfplan", ".")
	s.shell(`terraform apply tfplan`)

	byHand, err := http.NewRequestWithContext(t.Context(), http.MethodPost, cloud, strings.NewReader(`{"logGroupName": "app", "retentionInDays": 1}`))
	must(t, err)
	byHand.Header.Set("X-Amz-Target", "Logs_20140328.PutRetentionPolicy")
	byHand.Header.Set("Content-Type", "application/x-amz-json-1.1")
	byHand.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=testing/20990101/us-east-1/logs/aws4_request")
	answer, err := http.DefaultClient.Do(byHand)
	must(t, err)
	must(t, answer.Body.Close())
	s.judges(1, []string{"deny drift aws_cloudwatch_log_group.app retention_in_days", "deny retention aws_cloudwatch_log_group.app"}, "audit")
}

func TestCanariesFromReviewToAudit(t *testing.T) {
	t.Parallel()
	for target, flags := range map[string][]string{"root": nil, "stack": {"--state", "state"}} {
		t.Run(target, func(t *testing.T) {
			t.Parallel()
			s := canarySandbox(t)
			s.env = append(s.env, "TF_VAR_from_flag=canary-flag`9")
			with := func(args ...string) []string { return append(append(args, target), flags...) }
			today, reviewed := filepath.Join(t.TempDir(), "today.json"), filepath.Join(t.TempDir(), "reviewed.json")
			for _, format := range []string{"text", "json", "markdown"} {
				s.keepsSecrets(1, "(sensitive)", with("check", "--show-values", "--format", format)...)
			}
			s.keepsSecrets(1, "", with("check", "--format", "json", "--output", today)...)
			s.wait(s.start(stackgate, "waive", today, "--reason", "Old.", "--expires", "2099-01-31"), 0)
			s.shell("grep -q quote .stackgate.hcl; ! grep -i canary .stackgate.hcl")

			// A digest cannot be used to test a guess at a secret, so it cannot tell when one changes.
			s.shell(`echo 'rule "*" { level = "advisory" }' >.stackgate.hcl`)
			s.keepsSecrets(0, "", with("check", "--format", "json", "--output", reviewed)...)
			s.env = append(s.env, "TF_VAR_from_flag=canary-another")
			s.shell("sed -i s/canary-schema-7/canary-changed/ app/main.tf")
			s.keepsSecrets(0, "not_compared", with("check", "--approved", reviewed, "--format", "json")...)
			s.shell(`sed -i 's/filename = "new"/filename = var.value/' app/main.tf`)
			s.keepsSecrets(1, "unapproved_change", with("check", "--approved", reviewed, "--show-values", "--format", "json")...)

			s.shell(`sed -i 's/filename = var.value/filename = "new"/' app/main.tf; sed -i 's/create, delete/no-op/' policy/resources.rego
				cd root; terraform init; terraform apply -auto-approve; rm -r .terraform new; cp terraform.tfstate ../state/prod.tfstate`)
			for _, format := range []string{"text", "json", "markdown", "sarif", "junit"} {
				s.keepsSecrets(0, "drift", with("audit", "--show-values", "--format", format)...)
			}
		})
	}
}
