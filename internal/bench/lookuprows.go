//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/bench/inputs"
)

const unknownNames = `
resource "terraform_data" "seed" {}

resource "terraform_data" "service" {
  count = %d
  input = {
    name    = "service-${count.index}-${terraform_data.seed.id}"
    alias   = timestamp()
    peer    = "service-${count.index + 1}-${terraform_data.seed.id}"
    retired = "old-${count.index}"
  }
}
`

const lookupPolicy = `package stackgate.deployment.%s

names contains r.after.input.%s if some r in input.resources

deny contains "Name a service." if {
	some r in input.resources
	%s
}
`

// lookupsRow looks a value of each resource up among the names of all, which are unknown in part or whole.
func lookupsRow(b *bench) []line {
	policies := b.write("lookups", inputs.Tree{
		"missing.rego": fmt.Sprintf(lookupPolicy, "missing", "name", "not r.after.input.peer in names"),
		"retired.rego": fmt.Sprintf(lookupPolicy, "retired", "name", "names[r.after.input.retired]"),
		"taken.rego":   fmt.Sprintf(lookupPolicy, "taken", "alias", "r.after.input.retired in names"),
	})
	run := func(n int) command {
		dir := b.write(fmt.Sprint("names", n), inputs.Tree{"main.tf": fmt.Sprintf(unknownNames, n)})
		terraform := func(args ...string) []byte {
			return b.once(command{args: append([]string{b.tool("terraform")}, args...), dir: dir}).output
		}
		terraform("init")
		terraform("plan", "-out=tfplan")
		b.write(dir, inputs.Tree{"plan.json": string(terraform("show", "-json", "tfplan"))})
		check := b.gateIn(dir, policies, "--plan", "plan.json", ".")
		check.verify = func(c cost) {
			var r result.Result
			b.check(json.Unmarshal(c.output, &r))
			var got []string
			for _, f := range r.Findings {
				got = append(got, fmt.Sprint(f.Rule, " ", f.Outcome))
			}
			if slices.Sort(got); !slices.Equal(got, []string{"missing deny", "taken unknown"}) {
				b.failf("the findings on %d names are %q", n, got)
			}
		}
		return check
	}
	return b.growth("3,000 lookups in a set of unknown names", "300 lookups", run(3000), run(300))
}
