package policy

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/suggest"
	"github.com/stackgate/stackgate/policy/internal/native"
)

// Set is the loaded policies. It is safe for concurrent use.
type Set struct {
	languages   []language
	rules       []Rule
	maxFindings int
	keepSecrets bool
	files       func() ([]string, bool)
}

// Rules lists the rules that are on, by name.
func (s *Set) Rules() []Rule { return slices.Clone(s.rules) }

// Needs says which costly parts of the subjects the rules can read.
func (s *Set) Needs() result.Needs {
	var all result.Needs
	for _, l := range s.languages {
		needs := l.Needs()
		all.Referrers, all.Document = all.Referrers || needs.Referrers, all.Document || needs.Document
		all.DataSources, all.Secrets = all.DataSources || needs.DataSources, all.Secrets || needs.Secrets
	}
	return all
}

// Evaluate puts every subject of a deployment before the rules. A rule that
// fails on a subject gives a finding with the outcome error. Blocking is set as
// the command sets it by default, so that Result.Decide fails a denial.
//
// The findings are raw: they have no ID, no waiver has been applied, and they
// may hold secrets, since only the values that the deployment marks as sensitive
// are hidden. For a result that is safe to show, call gate.Check.
func (s *Set) Evaluate(ctx context.Context, d *result.Deployment) (findings []result.Finding, diags []result.Diagnostic) {
	for _, l := range s.languages {
		found, problems, err := l.Evaluate(ctx, d, s.maxFindings-len(findings))
		if diags = append(diags, problems...); err != nil {
			return nil, append(diags, s.unfinished(d, err))
		}
		if findings == nil {
			findings, found = found, nil
		}
		findings = append(findings, found...)
	}
	for i := range findings {
		f := &findings[i]
		f.Blocking = f.Outcome == result.OutcomeError ||
			f.Level != result.Advisory && !f.Existing && (f.Outcome == result.OutcomeDeny || f.OnUnknown == result.UnknownBlocks)
	}
	if !s.keepSecrets && len(findings)+len(diags) > 0 {
		hideSensitive(d, findings, diags)
	}
	return findings, diags
}

func (s *Set) unfinished(d *result.Deployment, err error) result.Diagnostic {
	diag := result.Errorf(result.Position{}, "The policies did not finish", "%v", err)
	if errors.Is(err, native.ErrTooManyFindings) {
		diag = result.Errorf(result.Position{}, "Too many findings",
			"The policies gave more than the limit of %d findings for one deployment. Look for a rule that denies in a loop, or turn some rules off.", s.maxFindings)
	}
	if d.Context != nil {
		diag.Target, diag.Deployment = d.Context.Target, d.Context.Deployment
	}
	return diag
}

// Explain says why a native rule gave its answer for the subjects at an address,
// which covers its instances. A deployment rule takes any address. The text is
// empty if the deployment has no such subject, and may hold secrets.
func (s *Set) Explain(ctx context.Context, d *result.Deployment, rule, address string) (string, error) {
	var names []string
	for _, r := range s.rules {
		names = append(names, r.Name)
	}
	if !slices.Contains(names, rule) {
		return "", fmt.Errorf("no rule is named %q. %s", rule, suggest.Hint(rule, names))
	}
	i := slices.IndexFunc(s.languages, func(l language) bool {
		return slices.ContainsFunc(l.Rules(), func(r Rule) bool { return r.Name == rule })
	})
	return s.languages[i].Explain(ctx, d, rule, address)
}
