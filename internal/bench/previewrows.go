//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/bench/inputs"
)

const manyRoots = 200

func (b *bench) previewRoots(path string) command {
	c := b.gate(b.path(b.nativePolicies()), "--preview", path)
	c.dir = b.write("roots", inputs.Roots(manyRoots))
	return c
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
	many, one := b.measure(b.previewRoots("roots")), b.measure(b.previewRoots("roots/r0"))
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
	cold := func() string {
		cache, err := os.MkdirTemp(b.dir, "cold")
		b.check(err)
		return cache
	}
	dir := b.write("first", inputs.Roots(1))
	ours := b.median(func() cost {
		return b.once(command{args: []string{b.binary, "check", "--preview", "--format", "json", "roots/r0"}, dir: dir, env: []string{"STACKGATE_CACHE=" + cold()}, exit: 1})
	})
	// Trivy uses the checks that are built into it, and asks no server for anything.
	theirs := b.median(func() cost {
		return b.once(command{dir: dir, args: []string{
			b.tool("trivy"), "config", "--quiet", "--format", "json", "--skip-check-update", "--skip-version-check", "--disable-telemetry", "--cache-dir", cold(), "roots/r0",
		}})
	})
	b.answersOf(ours, inputs.RootResources)
	for _, c := range []cost{ours, theirs} {
		if !bytes.Contains(c.output, []byte("aws_security_group")) {
			b.failf("one side found nothing in the open security group")
		}
	}
	return []line{{"One AWS root, `--preview`, built-in rules, cold cache", "`trivy config`", ours, theirs, []ratio{cpuRatio}}}
}
