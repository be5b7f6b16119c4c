package compat

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/policy/internal/sandbox"
	"github.com/stackgate/stackgate/policy/internal/tristate"
)

// doubted is a check whose answer may change once more is known. Without causes, that is true of the whole plan.
type doubted struct {
	*check
	causes []string
}

// trackedPackage holds each check's members as a set, which is what tristate can follow.
const trackedPackage = "stackgate_tracked"

// compileTracked compiles the group again, with its loops as they were written.
func (g *group) compileTracked(ctx context.Context, lib *library) *sandbox.Program {
	code := "package " + trackedPackage + "\n"
	for i, c := range g.checks {
		code += fmt.Sprintf("check%d contains member if some member in %v\n", i, c.ref)
		if c.exceptions != nil {
			code += fmt.Sprintf("check%d contains member if some member in %v\n", i, c.exceptionRef())
		}
	}
	program, _ := lib.sandbox.Compile(ctx, append(slices.Clone(g.files), generated("(the checks)", code)), lib.builtins)
	return program
}

// undecided lists the checks that cannot be trusted on a provisional plan. In a
// preview those are the ones that read something unknown on the way to their answers.
func (e *evaluation) undecided(ctx context.Context, g *group, surroundings ast.Object) (open []doubted) {
	if !e.unit.Preview {
		for i := 0; i < len(g.checks) && e.unit.Status == result.Deferred; i++ {
			open = append(open, doubted{check: g.checks[i]})
		}
		return open
	}
	if e.gaps == nil {
		e.gaps = findGaps(e.unit, e.shape)
	}
	var input *tristate.Value
	for _, c := range g.checks {
		causes := e.gaps.within(g.tool, c.shape)
		if len(causes) > 0 && g.tracked() != nil {
			if input == nil {
				input = new(tristate.WithGaps(g.tool.input(e.plan, surroundings), g.tool.place(e.gaps.all)))
			}
			if got, followed := e.track(ctx, g, c, *input, func(*tristate.Evaluator) {}); followed {
				causes = nil
				for _, cause := range got.Doubts.Causes() {
					causes = append(causes, cause.Name)
				}
			}
		}
		if len(causes) > 0 {
			open = append(open, doubted{c, causes})
		}
	}
	return open
}

// track asks a check about an input with gaps.
func (e *evaluation) track(ctx context.Context, g *group, c *check, input tristate.Value, configure func(*tristate.Evaluator)) (got tristate.Answer, followed bool) {
	program, set := g.tracked(), ast.MustParseRef(fmt.Sprintf("data.%s.check%d", trackedPackage, slices.Index(g.checks, c)))
	err := e.config.Sandbox.Watch(ctx, len(e.unit.Resources), func(w *sandbox.Watch) (err error) {
		w.Begin(c.Name)
		builtins := program.BuiltinContext(w)
		builtins.PrintHook = nil
		tracker := tristate.New(program.Compiler, program.Data(), builtins)
		configure(tracker)
		got, err = tracker.Members(set, input)
		return err
	})
	if err != nil {
		return tristate.Answer{}, false
	}
	return got, !got.Lost
}

// oneForEachFamily makes one finding of each package, under the name of its strongest rule that is undecided.
func (e *evaluation) oneForEachFamily(open []doubted) (findings []result.Finding) {
	strength := func(d doubted) int {
		return slices.Index([]result.Level{result.Advisory, result.Overridable, result.Mandatory}, d.Level)
	}
	for _, family := range groupBy(open, func(d doubted) string { return d.family }) {
		strongest := slices.MaxFunc(family, func(a, b doubted) int { return strength(a) - strength(b) })
		var causes []string
		for _, d := range family {
			causes = append(causes, d.causes...)
		}
		f := e.finding(strongest.check, result.OutcomeUnknown, e.unitPosition(), fmt.Sprintf(
			"This unit is deferred, and the policies of %s cannot tell an unknown value from one that is not set, so their silence proves little.",
			strongest.family))
		if causes = slices.Compact(slices.Sorted(slices.Values(causes))); len(causes) > 0 {
			f.Message = fmt.Sprintf("This unit is previewed, and the policies of %s read what is not known yet: %s.", strongest.family, someOf(causes))
			e.gaps.locate(&f, causes)
		}
		findings = append(findings, f)
	}
	return findings
}

func someOf(names []string) string {
	const named = 3
	if len(names) > named+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:named], ", "), len(names)-named)
	}
	return strings.Join(names, ", ")
}
