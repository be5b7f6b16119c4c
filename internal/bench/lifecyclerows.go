//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/bench/inputs"
)

// waived is a check of a saved plan that has one finding, and one waiver, for each resource.
func (b *bench) waived(count int) command {
	dir := b.write(fmt.Sprint("waivers", count), inputs.Tree{"policy/all.rego": "# METADATA\n# custom:\n#   actions: [create, update, replace, delete, no-op]\npackage stackgate.resource.all\n\ndeny contains \"Denied.\"\n"})
	plan := b.plan(dir+"/plan.json", inputs.Plan{Resources: count, Variants: 1, AllKnown: true})
	check := []string{b.binary, "check", "--plan", b.path(plan), "--format", "json"}
	b.once(command{args: append(slices.Clip(check), "--output", "today.json"), dir: dir, exit: 1})
	b.once(command{args: []string{b.binary, "waive", "today.json", "--reason", "Old.", "--expires", "2099-01-31"}, dir: dir})
	again := command{args: check, dir: dir}
	again.verify = func(ours cost) {
		var r result.Result
		if b.check(json.Unmarshal(ours.output, &r)); len(r.Findings) != count || len(r.Diagnostics) > 0 {
			b.failf("%d findings were waived, not %d, with %d diagnostics", len(r.Findings), count, len(r.Diagnostics))
		}
	}
	return again
}

func waiversRow(b *bench) []line {
	return b.growth("5,000 findings with a waiver each", "500", b.waived(5000), b.waived(500))
}

func auditRow(b *bench) []line {
	const managed = 5000
	b.write("state", inputs.Stateful(managed))
	audit := func(dir string, args ...string) func() cost {
		args = append([]string{b.binary, "audit", "--format", "json", "--policy", b.path(b.write("one-rule", inputs.OneRule()))}, args...)
		return b.running(command{args: args, dir: dir, verify: func(c cost) { b.answersOf(c, managed) }})
	}
	b.terraform("state/root", "init", "-input=false")
	refresh := func() cost {
		return b.terraform("state/root", "plan", "-refresh-only", "-input=false", "-lock=false", "-no-color")
	}
	b.write("outputs", inputs.Stateful(managed))
	b.write("outputs", inputs.Tree{"stack/app/outputs.tf": `output "first" { value = terraform_data.r0[0].id }`})
	costs := b.inTurn(refresh, audit("state", "root"), audit("state", "--state", "state", "stack"), audit("outputs", "--state", "state", "stack"))
	const baseline = "`terraform plan -refresh-only`"
	return []line{
		{"An audit of a root with 5,000 resources", baseline, costs[1], costs[0], []ratio{cpuRatio}},
		{"An audit of a stack with 5,000 resources", baseline, costs[2], costs[0], []ratio{cpuRatio}},
		{"The same, where the component has an output", baseline, costs[3], costs[0], []ratio{cpuRatio}},
	}
}

func approvedRow(b *bench) []line {
	dir := b.write("approved", inputs.Tree{"advisory.hcl": `rule "*" { level = "advisory" }`})
	compare := func(work, name string, count int, args ...string) line {
		check := append([]string{b.binary, "check", "--format", "json", "--config", "advisory.hcl", "--policy", b.path(b.nativePolicies())}, args...)
		reviewed := b.path("approved/" + name)
		b.check(os.WriteFile(reviewed, b.once(command{args: check, dir: dir}).output, 0o600))
		ours, plain := b.pair(command{args: append(slices.Clip(check), "--approved", reviewed), dir: dir}, command{args: check, dir: dir})
		b.answersOf(ours, count)
		return line{work, "the same check without it", ours, plain, []ratio{cpuRatio}}
	}
	b.write("approved/root", inputs.Tree{"main.tf": "resource \"terraform_data\" \"r\" {\n  count = 1000\n  input = { name = \"r${count.index}\" }\n}\n"})
	return []line{
		compare("`--approved`, a root with 1,000 creates", "root.json", 1000, "root"),
		compare("`--approved`, a saved plan of 10,000 resources", "saved.json", resources, "--plan", b.path(b.standardPlan())),
	}
}
