//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/bench/inputs"
)

// hclAnswers is answersOf for policies whose messages cannot hold an address.
func (b *bench) hclAnswers(c cost) answers {
	var r result.Result
	if b.check(json.Unmarshal(c.output, &r)); r.Evaluated.Resources != resources {
		b.failf("stackgate judged %d resources, not %d", r.Evaluated.Resources, resources)
	}
	found := answers{}
	for _, f := range r.Findings {
		found[answerKey("", "", strings.ToUpper(variantSuffix.ReplaceAllString(f.Rule, ""))+" "+f.Address)] = f.Outcome
	}
	return found
}

func hclRow(b *bench) (lines []line) {
	const copies = 7
	for _, variants := range []int{copies, 1} {
		policies := b.write(fmt.Sprint("hcl", variants), inputs.TerraformPolicies(copies, variants))
		plan := b.plan(fmt.Sprintf("types%d.json", variants), inputs.Plan{Resources: resources, Variants: variants})
		ours, theirs := b.pair(b.gate(policies, "--plan", plan), b.gate(b.conftestPolicies(), "--plan", b.standardPlan()))
		b.agree(b.hclAnswers(ours), b.answersOf(theirs, resources))
		work := fmt.Sprintf("10,000 resources, 350 `.policy.hcl` files over %d types", 10*variants)
		lines = append(lines, line{work, "50 such rules for conftest", ours, theirs, []ratio{cpuRatio}})
	}
	return lines
}

func companionsRow(b *bench) []line {
	run := func(size int) command {
		dir := b.write(fmt.Sprint("companions", size), inputs.Companions(size))
		check := b.gate(dir+"/policy", "--plan", dir+"/plan.json")
		check.verify = func(c cost) {
			var r result.Result
			// Two policies each find the one bucket in a hundred.
			if b.check(json.Unmarshal(c.output, &r)); len(r.Findings) != size/100 || r.Verdict != result.Fail {
				b.failf("%d resources gave %d findings, and the verdict %s", size, len(r.Findings), r.Verdict)
			}
		}
		return check
	}
	return b.growth("10,000 resources that `getresources` pairs up", "1,000 of them", run(resources), run(resources/10))
}
