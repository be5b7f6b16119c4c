//go:build linux

package main

import (
	"fmt"
	"os"

	"github.com/stackgate/stackgate/internal/bench/inputs"
)

const referrerPolicy = `package stackgate.resource.referred

deny contains "Two resources should refer to it." if {
	input.name == "target"
	count(input.referrers) != 2
}

deny contains "Counted." if input.address == "terraform_data.target[0]"
`

// referred is a check of a saved plan with its configuration. Terraform's own work on these expressions is quadratic, and is left out.
func (b *bench) referred(count int) command {
	dir := b.write(fmt.Sprint("referrers", count), inputs.Tree{"policy/referred.rego": referrerPolicy, "main.tf": fmt.Sprintf(`
locals {
  by_name = { for i, r in terraform_data.target : "r${i}" => r.id }
}
resource "terraform_data" "target" { count = %[1]d }
resource "terraform_data" "by_element" {
  count = %[1]d
  input = { ids = [element(terraform_data.target[*].id, count.index)] }
}
resource "terraform_data" "by_lookup" {
  count = %[1]d
  input = lookup(local.by_name, "r${count.index}", null)
}
`, count/3)})
	b.terraform(dir, "plan", "-out=tfplan", "-no-color")
	b.check(os.WriteFile(b.path(dir+"/plan.json"), b.terraform(dir, "show", "-json", "tfplan").output, 0o600))
	check := command{args: []string{b.binary, "check", "--plan", "plan.json", "--format", "json", "."}, dir: dir, exit: 1}
	check.verify = func(ours cost) {
		if found := len(b.answersOf(ours, count/3*3)); found != 1 {
			b.failf("there are %d findings, and one is right", found)
		}
	}
	return check
}

func referrersRow(b *bench) []line {
	return b.growth("2,000 resources with referrers through `element` on a splat and `lookup` in a map", "200", b.referred(2001), b.referred(201))
}
