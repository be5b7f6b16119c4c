//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"github.com/stackgate/stackgate/internal/bench/inputs"
)

// The size of the standard stack.
const (
	stackUnits     = 24
	stackResources = 72
)

func (b *bench) terraform(dir string, args ...string) cost {
	return b.once(command{args: append([]string{b.tool("terraform")}, args...), dir: dir})
}

// initAndPlan returns the cost of init, and that of plan.
func (b *bench) initAndPlan(dir string) (setup, plan cost) {
	return b.terraform(dir, "init", "-input=false"), b.terraform(dir, "plan", "-input=false", "-lock=false", "-no-color", "-out=plan")
}

// planning counts the plan alone.
func (b *bench) planning(dir string) func() cost {
	return func() cost {
		_, plan := b.initAndPlan(dir)
		return plan
	}
}

// showPlan leaves the plan's JSON in a file, and returns the file's name.
func (b *bench) showPlan(dir string) (cost, string) {
	setup, plan := b.initAndPlan(dir)
	total := setup.then(plan).then(b.terraform(dir, "show", "-json", "plan"))
	file := filepath.Join(dir, "plan.json")
	b.check(os.WriteFile(b.path(file), total.output, 0o600))
	return total, file
}

// unit runs init, plan, show and conftest for one unit.
func (b *bench) unit(i int) cost {
	dir := fmt.Sprint("units/", i)
	return b.shared(dir, func() cost {
		planned, file := b.showPlan(b.write(dir, inputs.Units()[i].Root()))
		return planned.then(b.once(b.conftest(file)))
	})
}

// againstUnits compares a run of the stack with one for each unit. Those run once, a share of them in each round.
func (b *bench) againstUnits(work string, run func() cost) []line {
	round := 0
	ours := b.inTurn(run, func() cost {
		for i := round; i < b.units; i += b.runs {
			b.unit(i)
		}
		round++
		return cost{}
	})[0]
	var total cost
	theirs := answers{}
	var prefixes []string
	for i, u := range inputs.Units()[:b.units] {
		maps.Copy(theirs, b.conftestAnswers(b.unit(i), u.Deployment, u.Component()))
		prefixes = append(prefixes, answerKey(u.Deployment, u.Component(), ""))
		total = total.then(b.unit(i))
	}
	b.agree(b.answersOf(ours, stackResources).within(prefixes...), theirs)
	name := "init, plan, show and conftest for each unit"
	if b.units < stackUnits {
		name += fmt.Sprintf(" (estimated from %d)", b.units)
		total.cpu *= stackUnits / float64(b.units)
	}
	return []line{{work, name, ours, total, []ratio{lessCPU}}}
}

func (b *bench) stack(deployments, regions int, args ...string) command {
	dir := b.write(fmt.Sprintf("stack%dx%d", deployments, regions), inputs.Stack(deployments, regions))
	return b.gate(b.nativePolicies(), append(args, dir)...)
}

func (b *bench) coldCache() string {
	cache, err := os.MkdirTemp(b.dir, "cold")
	b.check(err)
	return cache
}

func (b *bench) coldStack() cost {
	c := b.stack(3, 2)
	c.env = []string{"STACKGATE_CACHE=" + b.coldCache()}
	return b.once(c)
}

func (b *bench) warmPreview(deployments int) command {
	b.shared("warming", b.running(b.stack(1, 1, "--preview")))
	return b.stack(deployments, 2, "--preview")
}

func stackRow(b *bench) []line {
	return b.againstUnits("24 units, real aws provider, cold cache", b.coldStack)
}

func previewRow(b *bench) []line {
	return b.againstUnits("24 units, `--preview`, warm cache", b.running(b.warmPreview(3)))
}

func bareRow(b *bench) []line {
	dir := b.write("bare", inputs.OneRoot())
	costs := b.inTurn(b.coldStack, b.planning(dir))
	ours, plan := costs[0], costs[1]
	if !bytes.Contains(plan.output, fmt.Appendf(nil, " %d to add", stackResources)) {
		b.failf("the bare plan does not add %d resources", stackResources)
	}
	return []line{{"24 units, real aws provider, cold cache", "one `terraform plan` of the same 72 resources", ours, plan, []ratio{cpuRatio}}}
}

func wideRow(b *bench) []line {
	ours, narrow := b.pair(b.warmPreview(30), b.warmPreview(3))
	b.same(b.answersOf(ours, 10*stackResources).within("dev ", "staging ", "prod "), b.answersOf(narrow, stackResources))
	return []line{{"240 units, `--preview`", "24 units", ours, narrow, []ratio{cpuRatio, memoryRatio}}}
}

func memoryRow(b *bench) []line {
	c := b.stack(20, 5)
	c.wholeTree = true
	ours := b.once(c)
	if b.answersOf(ours, 20*5*12); ours.megabytes == 0 {
		b.failf("this kernel does not list a process's children in /proc")
	}
	return []line{{work: "20 deployments in 5 regions, real aws provider, all processes together", ours: ours}}
}

func stateRow(b *bench) []line {
	const managed = 5000
	b.write("state", inputs.Stateful(managed))
	costs := b.inTurn(b.running(b.gate(b.write("one-rule", inputs.OneRule()), "--state", "state/state", "state/stack")), func() cost {
		total, _ := b.showPlan("state/root")
		return total
	})
	ours, theirs := costs[0], costs[1]

	var judged struct {
		Changes struct{ Change, Total int }
	}
	b.answersOf(ours, managed)
	b.check(json.Unmarshal(ours.output, &judged))
	if updates := bytes.Count(theirs.output, []byte(`"actions":["update"]`)); judged.Changes.Change != updates || judged.Changes.Total != updates {
		b.failf("Terraform plans %d updates, and stackgate counts %+v", updates, judged.Changes)
	}
	return []line{{"A stack with 5,000 resources in its state", "`terraform init`, `plan` and `show`", ours, theirs, []ratio{cpuRatio}}}
}

// chooseTargets lists the roots that a change to one of ten modules affects.
func (b *bench) chooseTargets(roots int) command {
	dir := fmt.Sprint("monorepo", roots)
	b.commit(dir, inputs.Monorepo(roots))
	b.commit(dir, inputs.Tree{"modules/m0/outputs.tf": `output "changed" { value = true }`})

	list := command{args: []string{b.binary, "list", "--changed-since", "HEAD~1"}, dir: dir}
	list.verify = func(listed cost) {
		if chosen := bytes.Count(listed.output, []byte("teams/")); chosen != roots/10 {
			b.failf("stackgate chose %d of %d roots, not a tenth", chosen, roots)
		}
	}
	return list
}

func targetsRow(b *bench) []line {
	costs := b.inTurn(b.running(b.chooseTargets(1000)), b.running(b.chooseTargets(100)), b.planning(b.write("one-root", inputs.Units()[0].Root())))
	many, few, plan := costs[0], costs[1], costs[2]
	const work = "Choosing targets among 1,000 roots"
	return []line{
		{work, "among 100 roots", many, few, []ratio{cpuRatio, wallRatio}},
		{work, "`terraform plan` of one AWS root", many, plan, []ratio{cpuRatio, wallRatio}},
	}
}
