package action

import (
	"strings"
	"testing"

	"github.com/stackgate/stackgate/engine/result"
)

func TestFactsComeFromTheBase(t *testing.T) {
	t.Parallel()
	const code = "\n-- app/main.tf --\ndata \"local_file\" \"f\" { filename = \"/nowhere\" }\nresource \"terraform_data\" \"r\" { input = data.local_file.f.content }\n"
	facts := func(content string) string {
		return "\n-- app/f.tfmock.hcl --\nmock_data \"local_file\" {\n  defaults = { content = \"" + content + "\" }\n}\n"
	}
	w := open(t, policies+facts("plain"), code+facts("fine"))
	says(t, "summary", w.run(result.Fail, "preview=true", "facts=app/f.tfmock.hcl").summary, "Encrypt it.", "changes the gate", "f.tfmock.hcl")

	// Facts that only the pull request has settle nothing in its favour.
	w = open(t, policies, code+facts("fine"))
	says(t, "summary", w.run(result.Fail, "preview=true", "on-unknown=block", "facts=app/f.tfmock.hcl").summary, "undecided")
}

func TestConftestSettingsComeFromTheBase(t *testing.T) {
	t.Parallel()
	const rules = "\n-- rules/strict.rego --\npackage strict\n\ndeny contains \"Strict.\" if input.resource_changes\n" +
		"-- rules/lax.rego --\npackage lax\n\nwarn contains \"Lax.\" if input.resource_changes\n"
	const conftest = "-- conftest.toml --\npolicy = \"rules\"\nnamespace = \"strict\"\n"
	w := open(t, rules+conftest, root("app", "fine")+strings.Replace(conftest, "strict", "lax", 1))
	says(t, "summary", w.run(result.Fail).summary, "Strict.", "!Lax.", "changes the gate", "conftest.toml")
}

func TestTerragrunt(t *testing.T) {
	t.Parallel()
	unit := func(name, given string) string {
		return "\n-- live/" + name + "/terragrunt.hcl --\nterraform { source = \"../../module\" }\ninputs = { given = " + given + " }\n"
	}
	base := policies + root("module", "${var.given}") + `variable "given" {}` + unit("dev", `"plain"`) + unit("prod", `"fine"`) + unit("old", `"fine"`)
	w := open(t, base, unit("prod", `run_cmd("echo", "plain")`)+"-- live/old/terragrunt.hcl --\n-- liar --\n#!/bin/sh")
	says(t, "summary", w.run(result.Fail).summary, "Encrypt it.", "live/prod", "`live/old` is **deleted**", "!live/dev")
	says(t, "summary", w.run(result.Error, "terragrunt=./liar").summary, "the base branch lacks")
	w.fromFork()
	says(t, "a fork's summary", w.run(result.Fail).summary, "undecided", "previewed")
}
