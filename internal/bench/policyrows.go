//go:build linux

package main

import (
	"errors"
	"io"
	"maps"
	"os"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/bench/inputs"
)

const resources = 10_000

func (b *bench) standardPlan() string {
	return b.plan("plan.json", inputs.Plan{Resources: resources, Variants: 1})
}

func (b *bench) nativePolicies() string { return b.write("native", inputs.NativePolicies(1)) }

func (b *bench) conftestPolicies() string { return b.write("conftest", inputs.ConftestPolicies()) }

// gate is a check that denies.
func (b *bench) gate(policy string, args ...string) command {
	return command{args: append([]string{b.binary, "check", "--format", "json", "--policy", policy}, args...), exit: 1}
}

// gateIn is gate in a folder of its own. A check of a root searches its working directory for var files, and would meet other rows' inputs.
func (b *bench) gateIn(dir, policy string, args ...string) command {
	c := b.gate(b.path(policy), args...)
	c.dir = dir
	return c
}

func (b *bench) native() command { return b.gate(b.nativePolicies(), "--plan", b.standardPlan()) }

func (b *bench) conftest(plan string) command {
	return command{args: []string{b.tool("conftest"), "test", "--no-fail", "--output", "json", "--policy", b.conftestPolicies(), plan}}
}

func nativeRow(b *bench) []line {
	ours, theirs := b.pair(b.native(), b.conftest(b.standardPlan()))
	b.agree(b.answersOf(ours, resources), b.conftestAnswers(theirs, "", ""))
	return []line{{"10,000 resources, 50 native rules", "`conftest test`", ours, theirs, []ratio{lessCPU}}}
}

func conftestRow(b *bench) []line {
	ours, theirs := b.pair(b.gate(b.conftestPolicies(), "--plan", b.standardPlan()), b.conftest(b.standardPlan()))
	b.same(b.answersOf(ours, resources), b.conftestAnswers(theirs, "", ""))
	return []line{{"10,000 resources, conftest's policies unchanged", "`conftest test`", ours, theirs, []ratio{lessCPU}}}
}

func limitsRow(b *bench) []line {
	self, err := os.Executable()
	b.check(err)
	eval := command{args: []string{b.tool("opa"), "eval", "-f", "raw", "-d", b.conftestPolicies(), "-i", b.standardPlan(), "data.main.deny"}}
	costs := b.inTurn(b.running(b.native()), b.running(eval), b.running(command{args: []string{self, "-decode", b.standardPlan()}}))
	ours, opa, decoding := costs[0], costs[1], costs[2]
	b.agree(b.answersOf(ours, resources), b.opaAnswers(opa))
	return []line{
		{"10,000 resources, 50 native rules", "`opa eval`", ours, opa, []ratio{cpuRatio}},
		{"10,000 resources, 50 native rules", "decoding alone", ours, decoding, []ratio{cpuRatio}},
	}
}

// decodeOnly reads every token of a JSON file and keeps none.
func decodeOnly(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	for decoder := jsontext.NewDecoder(file); err == nil; {
		_, err = decoder.ReadToken()
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func largeRow(b *bench) []line {
	plan := b.plan("large.json", inputs.Plan{Resources: 5 * resources, Variants: 1})
	ours, small := b.pair(b.gate(b.nativePolicies(), "--plan", plan), b.native())
	// The small plan is the start of the large one.
	large, start := b.answersOf(ours, 5*resources), b.answersOf(small, resources)
	maps.DeleteFunc(large, func(key string, _ result.Outcome) bool { return start[key] == "" })
	b.same(large, start)
	return []line{{"50,000 resources", "10,000 resources", ours, small, []ratio{cpuRatio}}}
}

func rulesRow(b *bench) []line {
	plan := b.plan("variants.json", inputs.Plan{Resources: resources, Variants: 10})
	ours, few := b.pair(b.gate(b.write("native500", inputs.NativePolicies(10)), "--plan", plan), b.native())
	b.same(b.answersOf(ours, resources), b.answersOf(few, resources))
	return []line{{"500 rules over 100 types", "50 rules over 10 types", ours, few, []ratio{cpuRatio}}}
}

func unknownsRow(b *bench) []line {
	plan := b.plan("known.json", inputs.Plan{Resources: resources, Variants: 1, AllKnown: true})
	ours, known := b.pair(b.native(), b.gate(b.nativePolicies(), "--plan", plan))
	b.agree(b.answersOf(ours, resources), b.answersOf(known, resources))
	return []line{{"10,000 resources, unknowns tracked", "the same plan with no unknowns", ours, known, []ratio{cpuRatio}}}
}
