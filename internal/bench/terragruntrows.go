//go:build linux

package main

import (
	"fmt"

	"github.com/stackgate/stackgate/internal/bench/inputs"
)

func terragruntRow(b *bench) []line {
	const units = 50
	const module = "variable \"days\" { type = number }\n\nresource \"terraform_data\" \"db\" {\n  input = { days = var.days }\n}\n"
	wrapped := inputs.Tree{"modules/db/main.tf": module, "live/root.hcl": `remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { path = "${get_terragrunt_dir()}/terraform.tfstate" }
}
`}
	plain := inputs.Tree{"modules/db/main.tf": module}
	for i := range units {
		wrapped[fmt.Sprintf("live/u%d/terragrunt.hcl", i)] = fmt.Sprintf(`include "root" { path = find_in_parent_folders("root.hcl") }
terraform { source = "../../modules//db" }
inputs = { days = %d }
`, i)
		plain[fmt.Sprintf("live/u%d/main.tf", i)] = fmt.Sprintf("module \"db\" {\n  source = \"../../modules/db\"\n  days   = %d\n}\n", i)
	}
	policy := b.write("backups", inputs.Tree{"backups.rego": `package stackgate.resource.backups

deny contains sprintf("Keeps %d days.", [input.after.input.days]) if input.after.input.days < 7
`})
	render := []string{b.tool("terragrunt"), "render", "--json"}
	renderEach := func() (total cost) {
		for i := range units {
			total = total.then(b.once(command{args: render, dir: fmt.Sprint("terragrunt/units/live/u", i)}))
		}
		return total
	}
	costs := b.inTurn(
		b.running(b.gateIn(b.write("terragrunt/units", wrapped), policy, "--preview")),
		b.running(b.gateIn(b.write("terragrunt/roots", plain), policy, "--preview")),
		b.running(command{args: append(render, "--all"), dir: "terragrunt/units/live"}), renderEach)
	ours, theirs, all, each := costs[0], costs[1], costs[2], costs[3]
	b.same(b.answersOf(ours, units), b.answersOf(theirs, units))
	const work, roots = "A preview of 50 Terragrunt units on one module", ", and a preview of 50 plain roots"
	return []line{
		{work, "`terragrunt render` in each" + roots, ours, theirs.then(each), []ratio{cpuRatio}},
		{work, "one `terragrunt render --all`" + roots, ours, theirs.then(all), []ratio{cpuRatio}},
	}
}
