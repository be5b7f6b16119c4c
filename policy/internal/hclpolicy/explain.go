package hclpolicy

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/text"
	"github.com/stackgate/stackgate/policy/internal/sandbox"
)

// Explain shows what the policies of a name made of the subjects at an address, which covers its instances.
func (s *Set) Explain(ctx context.Context, d *result.Deployment, rule, at string) (string, error) {
	var explained string
	err := s.config.Sandbox.Watch(ctx, 0, func(w *sandbox.Watch) error {
		policies := slices.DeleteFunc(slices.Clone(s.Policies), func(p *Policy) bool { return p.Name != rule })
		j := &judge{set: s, watch: w, policies: policies, budget: 1000, explaining: &explanation{address: at}}
		j.deployment(d)
		explained = j.explaining.String()
		return nil
	})
	if err != nil {
		return "", err
	}
	return explained, nil
}

type explanation struct {
	strings.Builder
	address string
}

func (x *explanation) covers(subject string) bool {
	return subject == x.address || address.StripKeys(subject) == x.address || strings.HasPrefix(subject, x.address+"[")
}

// add takes the evaluator as it was left by the answer.
func (x *explanation) add(e *evaluator, p *Policy, subject string, a answer) {
	outcome := "passes"
	switch {
	case a.failure != "":
		outcome = "fails: " + a.failure
	case len(a.denials) > 0:
		outcome = "denies"
	case a.undecided:
		question, _ := a.question(subject)
		outcome = "is undecided. " + question
	}
	fmt.Fprintf(x, "%s (%s:%d) on %s %s\n", p.Name, p.At.File, p.At.Line, subject, outcome)
	if e.mode == withoutNulls {
		x.WriteString("  It failed on a null, and was evaluated again without the attributes that are null.\n")
	}
	line := func(kind string, part *expression) {
		value, diags := part.Value(e.ctx)
		shown := text.Clip(e.write(value), 300)
		if diags.HasErrors() {
			shown = "an error: " + describeError(e.discreet(diags))
		}
		fmt.Fprintf(x, "  %4d  %s %s\n          is %s\n", part.Range().Start.Line, kind, p.file.quote(part.Range()), shown)
	}
	if p.filter != nil {
		line("filter", p.filter)
		if applies, holes, _ := e.decide(p.filter); !applies && holes == nil {
			return
		}
	}
	locals := slices.Concat(slices.Collect(maps.Values(p.file.locals)), slices.Collect(maps.Values(p.locals)))
	slices.SortFunc(locals, func(a, b *local) int { return a.Range.Start.Byte - b.Range.Start.Byte })
	for _, l := range locals {
		if known := e.locals[localKey{l, e.mode}]; known != nil && (known.subject == e.subject || known.read&readSubject == 0) {
			line("local."+l.Name+" =", l.compiled)
		}
	}
	for _, enforce := range p.enforces {
		line("condition", enforce.condition)
	}
	for _, d := range a.denials {
		fmt.Fprintf(x, "  Message: %s\n", d.message)
	}
}
