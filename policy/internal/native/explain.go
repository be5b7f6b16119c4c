package native

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/policy/internal/sandbox"
	"github.com/stackgate/stackgate/policy/internal/tristate"
)

// Explain says why the policies of one name gave their answers for the subjects
// at an address. It returns "" if the deployment has no such subject.
func (s *Set) Explain(ctx context.Context, d *result.Deployment, name, address string) (string, error) {
	var sections []string
	err := s.box.Watch(ctx, len(d.Input().Resources), func(w *sandbox.Watch) error {
		sections = nil
		for _, p := range s.policies {
			if p.Name != name {
				continue
			}
			for _, q := range questions(p, d) {
				if p.Kind == deploymentKind || q.about.Address == address || strings.HasPrefix(q.about.Address, address+"[") {
					sections = append(sections, q.explain(&judge{watch: w}, p))
				}
			}
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	return strings.Join(sections, "\n"), nil
}

// question is one policy and one subject.
type question struct {
	about result.Finding
	view  func(*judge) *view
	judge func(*judge)
}

func questions(p *Policy, d *result.Deployment) []question {
	var qs []question
	only := newRoute([]*Policy{p})
	modules := slices.Clone(d.Modules)
	for _, u := range d.Units {
		modules = append(modules, u.Modules...)
	}
	switch p.Kind {
	case resourceKind:
		for _, r := range d.Input().Resources {
			f := about(r.Context, r.Address)
			f.Action = r.Action
			qs = append(qs, question{f, func(j *judge) *view { return newView(j.inputs.Resource(r, p.shape)) }, func(j *judge) { j.resource(r, only) }})
		}
	case providerKind:
		for _, s := range d.Providers {
			qs = append(qs, question{about(s.Context, s.Address),
				func(j *judge) *view { return newView(j.inputs.Provider(s, p.shape)) }, func(j *judge) { j.provider(s, only.policies) }})
		}
	case moduleKind:
		for _, m := range modules {
			qs = append(qs, question{about(m.Context, m.Address),
				func(j *judge) *view { return newView(j.inputs.Module(m, p.shape)) }, func(j *judge) { j.module(m, only.policies) }})
		}
	default:
		views := deploymentViews(d, only)
		qs = append(qs, question{about(d.Context, "the deployment"),
			func(*judge) *view { return views[d] }, func(j *judge) { j.deployment(d, only.policies, views) }})
	}
	return qs
}

func (q question) explain(j *judge, p *Policy) string {
	var b strings.Builder
	place := slices.DeleteFunc([]string{q.about.Target, q.about.Deployment, q.about.Component}, func(s string) bool { return s == "" || s == "." })
	fmt.Fprintf(&b, "%s on %s", p.Name, q.about.Address)
	if len(place) > 0 {
		fmt.Fprintf(&b, " (%s)", strings.Join(place, ", "))
	}
	b.WriteString("\n")
	q.judge(j)
	for _, f := range j.findings {
		fmt.Fprintf(&b, "  %s: %s\n", f.Outcome, f.Message)
	}
	if p.Kind == resourceKind && !p.sees(q.about.Action) {
		fmt.Fprintf(&b, "  not asked: the action is %s, and the policy's actions are %v\n", q.about.Action, p.Actions)
		return b.String()
	}
	if len(j.findings) == 0 {
		b.WriteString("  pass\n")
	}
	if v := q.view(j); v.err == nil {
		writeSteps(&b, j.trace(p, v))
	}
	return b.String()
}

// tally counts how often an expression had each tristate.Result.
type tally [3]int

func (j *judge) trace(p *Policy, v *view) map[*ast.Expr]*tally {
	tallies := map[*ast.Expr]*tally{}
	builtins := p.program.BuiltinContext(j.watch)
	// The policy has printed already, when it gave its answer.
	builtins.PrintHook = nil
	tracker := tristate.New(p.program.Compiler, p.program.Data(), builtins)
	tracker.Trace = func(x *ast.Expr, r tristate.Result) {
		// The compiler's own steps matter only when one ends the body, as an operand that is not set does.
		if x.Location == nil || x.Generated && r != tristate.False {
			return
		}
		if tallies[x] == nil {
			tallies[x] = &tally{}
		}
		tallies[x][r]++
	}
	j.watch.Begin(p.label)
	for _, set := range p.sets {
		// Its only error is that the Watch has stopped it, which the Watch reports.
		_, _ = tracker.Members(set.path, v.withGaps())
	}
	return tallies
}

// writeSteps lists the expressions that were tried, in the order of the source.
// It shows no values, since no one has marked the secrets among those that a policy derives.
func writeSteps(b *strings.Builder, tallies map[*ast.Expr]*tally) {
	steps := slices.SortedFunc(maps.Keys(tallies), func(x, y *ast.Expr) int {
		return cmp.Or(cmp.Compare(x.Location.File, y.Location.File), cmp.Compare(x.Location.Row, y.Location.Row),
			cmp.Compare(x.Location.Col, y.Location.Col), cmp.Compare(x.Index, y.Index))
	})
	file, width := "", 0
	for _, x := range steps {
		width = max(width, len(tallies[x].words(x.Generated)))
	}
	for _, x := range steps {
		if x.Location.File != file {
			file = x.Location.File
			fmt.Fprintf(b, "\n  %s\n", file)
		}
		text := strings.Join(strings.Fields(string(x.Location.Text)), " ")
		fmt.Fprintf(b, "  %4d  %-*s  %s\n", x.Location.Row, width, tallies[x].words(x.Generated), text)
	}
}

func (t *tally) words(operand bool) string {
	names := [...]string{tristate.False: "false", tristate.Undecided: "unknown", tristate.True: "true"}
	if operand {
		names[tristate.False] = "undefined"
	}
	var words []string
	for r, n := range slices.Backward(t[:]) {
		if n == 1 && t[0]+t[1]+t[2] == 1 {
			return names[r]
		} else if n > 0 {
			words = append(words, fmt.Sprintf("%d %s", n, names[r]))
		}
	}
	return strings.Join(words, ", ")
}
