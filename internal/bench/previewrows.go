//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/bench/inputs"
)

const manyRoots = 200

func (b *bench) previewRoots(path string) command {
	return b.gateIn(b.write("roots", inputs.Roots(manyRoots)), b.nativePolicies(), "--preview", path)
}

// findingsByTarget lists each target's findings, without the target's name.
func (b *bench) findingsByTarget(c cost) map[string]string {
	var r result.Result
	b.check(json.Unmarshal(c.output, &r))
	found := map[string]string{}
	for _, f := range r.Findings {
		found[f.Target] += fmt.Sprintln(f.Rule, f.Address, f.Outcome)
	}
	return found
}

func rootsRow(b *bench) []line {
	b.once(b.previewRoots("roots")) // fills the cache
	many, one := b.pair(b.previewRoots("roots"), b.previewRoots("roots/r0"))
	b.answersOf(many, manyRoots*inputs.RootResources)
	together, alone := b.findingsByTarget(many), b.findingsByTarget(one)["roots/r0"]
	for i := range manyRoots {
		if target := fmt.Sprint("roots/r", i); together[target] != alone || alone == "" {
			b.failf("%s has the findings %q, and one root alone has %q", target, together[target], alone)
		}
	}
	return []line{{"200 AWS roots that share a module, `--preview`", "one of them", many, one, []ratio{cpuRatio}}}
}

func firstRow(b *bench) []line {
	dir := b.write("first", inputs.Roots(1))
	preview := func() cost {
		return b.once(command{args: []string{b.binary, "check", "--preview", "--format", "json", "roots/r0"}, dir: dir, env: []string{"STACKGATE_CACHE=" + b.coldCache()}, exit: 1})
	}
	// Trivy uses the checks that are built into it, and asks no server for anything.
	trivy := func() cost {
		return b.once(command{dir: dir, args: []string{
			b.tool("trivy"), "config", "--quiet", "--format", "json", "--skip-check-update", "--skip-version-check", "--disable-telemetry", "--cache-dir", b.coldCache(), "roots/r0",
		}})
	}
	costs := b.inTurn(preview, trivy)
	ours, theirs := costs[0], costs[1]
	b.answersOf(ours, inputs.RootResources)
	for _, c := range costs {
		if !bytes.Contains(c.output, []byte("aws_security_group")) {
			b.failf("one side found nothing in the open security group")
		}
	}
	return []line{{"One AWS root, `--preview`, built-in rules, cold cache", "`trivy config`", ours, theirs, []ratio{cpuRatio}}}
}
