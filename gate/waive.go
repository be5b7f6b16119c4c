package gate

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/verdict"
	"github.com/stackgate/stackgate/gate/internal/waive"
	"github.com/stackgate/stackgate/gate/internal/work"
	"github.com/stackgate/stackgate/internal/credential"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/settings"
	"github.com/stackgate/stackgate/internal/suggest"
)

// WaiveOptions describes the waivers that Waive adds.
type WaiveOptions struct {
	// FromComments converts other scanners' comments in the targets of Options.Paths. Otherwise those name JSON results.
	FromComments bool
	// Reason is optional with FromComments, where a comment's own comes first.
	Reason string
	// Expires is the last day, as 2099-01-31.
	Expires string
	// Rules, if there are any, choose among the rules by name, pattern or alias.
	Rules []string
}

// Waived is what Waive did.
type Waived struct {
	// File names the settings, and Added counts the waivers that are new in it.
	File  string
	Added int
}

// Waive adds waivers at the end of the settings, and leaves the rest of the file as it is.
// The result holds any problems, and after an error nothing was written.
func Waive(ctx context.Context, o Options, w WaiveOptions) (Waived, *result.Result) {
	o.CI.TrustDir, o.Base, o.Plan, o.Plans = "", "", "", nil
	return execute(ctx, o, func(ctx context.Context, in inputs) (Waived, verdict.Draft) {
		done := Waived{File: in.project.SettingsFile()}
		t, diags := w.terms(in)
		if diags != nil {
			return done, verdict.Problems(diags...)
		}
		propose := waiveFindings
		if w.FromComments {
			propose = waiveComments
		}
		waivers, diags := propose(ctx, in, t)
		if len(waivers) == 0 || result.HasErrors(diags) || ctx.Err() != nil {
			return done, verdict.Problems(diags...)
		}
		problems := settings.AppendWaivers(in.project.Abs(done.File), done.File, waivers)
		if problems == nil {
			done.Added = len(waivers)
		}
		return done, verdict.Problems(append(diags, problems...)...)
	})
}

func (w WaiveOptions) terms(in inputs) (t waive.Terms, diags []result.Diagnostic) {
	refuse := func(bad bool, detail string) {
		if bad {
			diags = append(diags, result.Errorf(nowhere, "Invalid command line", "%s", detail))
		}
	}
	day, err := time.Parse(time.DateOnly, w.Expires)
	t = waive.Terms{Reason: strings.TrimSpace(w.Reason), Expires: day, Now: in.Now(), Rules: w.Rules, Existing: in.project.Settings.Waivers}
	refuse(err != nil, "Give the waivers' last day as year-month-day, as in --expires 2099-01-31.")
	refuse(err == nil && (&settings.Waiver{Expires: day}).Expired(t.Now), "The day in --expires is over, so the waivers would waive nothing.")
	refuse(!w.FromComments && t.Reason == "", "Say why the findings are waived, with --reason TEXT.")
	refuse(!w.FromComments && len(in.Paths) == 0, "Name a result of check --format json, or pass --from-comments.")
	return t, diags
}

func waiveFindings(_ context.Context, in inputs, t waive.Terms) (_ []settings.Waiver, diags []result.Diagnostic) {
	var all result.Result
	incomplete := false
	for _, name := range in.Paths {
		r, err := readShard(in.project.Abs(name))
		if err != nil {
			return nil, []result.Diagnostic{result.Errorf(result.Position{File: in.project.Name(name)}, "Cannot use the result", "%s: %v. Make one with check --format json.", name, err)}
		}
		all.Findings, all.Rules, incomplete = append(all.Findings, r.Findings...), append(all.Rules, r.Rules...), incomplete || r.Verdict == result.Error
	}
	rules := all.Rules
	for _, f := range all.Findings {
		if !slices.ContainsFunc(rules, func(rule result.Rule) bool { return rule.Name == f.Rule }) {
			rules = append(rules, result.Rule{Name: f.Rule})
		}
	}
	if diags = idleRules(t.Rules, rules, "No finding is of a rule named %q. %s"); diags != nil {
		return nil, diags
	}
	waivers, unwaivable := waive.Findings(&all, t)
	// With nothing to write, what is left over is all that there is to say.
	report := result.Warningf
	if len(waivers) == 0 {
		report = result.Errorf
	}
	if unwaivable != nil {
		diags = append(diags, report(nowhere, "Some findings cannot be waived",
			"No waiver covers a policy that failed, or a change that was not reviewed. These still block: %s.", strings.Join(unwaivable, ", ")))
	} else if incomplete {
		diags = append(diags, report(nowhere, "The result has errors", "Not everything was checked, and no waiver covers an error. Mend them, and check again."))
	}
	return waivers, diags
}

func waiveComments(ctx context.Context, in inputs, t waive.Terms) ([]settings.Waiver, []result.Diagnostic) {
	s, diags := work.Select(ctx, request(in, nil))
	if s == nil {
		return nil, diags
	}
	sets, _, problems := newLibrary(in).loadFor(ctx, s.Items)
	if diags = append(diags, problems...); result.HasErrors(diags) {
		return nil, diags
	}
	var targets []waive.Target
	var all []result.Rule
	for _, item := range s.Items {
		target := waive.Target{Name: item.Dir, Dir: s.ModuleOf(item), Stack: item.Kind == engine.Stack}
		if target.Dir == "" {
			diags = append(diags, result.Notef(nowhere, "Comments were not read", "The module of %s would have to be downloaded.", item.Dir))
			continue
		}
		for _, rule := range sets[item].Rules() {
			target.Rules = append(target.Rules, rule.Rule)
		}
		targets, all = append(targets, target), append(all, target.Rules...)
	}
	diags = append(diags, idleRules(t.Rules, all, "No rule is named %q. %s")...)
	waivers, problems := waive.Comments(&config.Loader{WorkDir: in.Dir, Repository: in.project.Top(), OpenTofu: true}, targets, t)
	for i := range waivers {
		for _, found := range credential.InText(waivers[i].Reason) {
			in.Secrets.Add(found.Text)
		}
		waivers[i].Reason = in.redactor.Line(waivers[i].Reason)
	}
	return waivers, append(diags, problems...)
}

// idleRules refuses a misspelt --rule.
func idleRules(wanted []string, rules []result.Rule, detail string) (diags []result.Diagnostic) {
	var names []string
	for _, rule := range rules {
		names = append(names, rule.Name)
	}
	slices.Sort(names)
	for _, name := range wanted {
		if !slices.ContainsFunc(rules, func(rule result.Rule) bool { return waive.Names(name, rule) }) {
			diags = append(diags, result.Errorf(nowhere, "No such rule", detail, name, suggest.Hint(name, slices.Compact(slices.Clone(names)))))
		}
	}
	return diags
}
