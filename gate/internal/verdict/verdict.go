// Package verdict turns what the stages found into a result: it waives, blocks,
// lifts, hides, sorts and decides. Every result leaves through Seal.
package verdict

import (
	"cmp"
	"slices"
	"time"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/redact"
	"github.com/stackgate/stackgate/internal/settings"
)

// Draft is what the stages have found. Its text may hold secrets.
type Draft struct {
	Evaluated   result.Evaluated
	Units       []result.Unit
	Findings    []result.Finding
	Rules       []Rule
	Diagnostics []result.Diagnostic
	// Unfinished fills in the parts of units that have to wait until every secret is known.
	Unfinished []func(*redact.Redactor)
	// Sealed holds results to take in, whose text is already safe and whose findings are decided.
	Sealed []*result.Result
	// Commit, if set, is what those results are of, in place of the run's own.
	Commit *string

	// Audit is as in the result.
	Audit bool
	// Work is the digest of what all the shards set out to check.
	Work string
	// Waivers are those that the command honours.
	Waivers []settings.Waiver
	// Checked, if set, reports whether the run set out to check all that a waiver could cover.
	Checked func(*settings.Waiver) bool
	// Carried, if set, returns the override that an earlier review gave a finding, or nil.
	Carried func(*result.Finding) *result.Override
	// Offer, if set, gives findings their fixes, once it is known which are waived.
	Offer func([]result.Finding, *redact.Redactor)
	// IfWhole holds only if nothing failed, and no other shard says otherwise.
	IfWhole []result.Diagnostic
}

// Rule is a rule that has findings.
type Rule struct {
	result.Rule
	// Source, if set, returns the policy's text, whose own words are not hidden.
	Source func() string
}

// Problems is the draft of a stage that has only diagnostics.
func Problems(diags ...result.Diagnostic) Draft { return Draft{Diagnostics: diags} }

// Note adds diagnostics.
func (d *Draft) Note(diags ...result.Diagnostic) { d.Diagnostics = append(d.Diagnostics, diags...) }

// Add takes in the counts, units, findings, rules and diagnostics of a part of the work.
func (d *Draft) Add(part Draft) {
	d.Evaluated.Resources += part.Evaluated.Resources
	d.Evaluated.Providers += part.Evaluated.Providers
	d.Units, d.Findings, d.Rules = append(d.Units, part.Units...), append(d.Findings, part.Findings...), append(d.Rules, part.Rules...)
	d.Unfinished = append(d.Unfinished, part.Unfinished...)
	d.Note(part.Diagnostics...)
}

// Failed reports whether something could not be checked.
func (d *Draft) Failed() bool {
	return (&result.Result{Units: d.Units, Findings: d.Findings, Diagnostics: d.Diagnostics}).Decide() == result.Error
}

// Terms say what the result is of, and what blocks in it.
type Terms struct {
	Commit string
	// Shard is nil for a whole run.
	Shard         *result.Shard
	Now           time.Time
	OnUnknown     result.OnUnknown
	BlockExisting bool
	// Override, if set, lifts every liftable finding.
	Override *result.Override
}

// Seal makes a result fit to leave the process. It takes over the draft's lists.
func Seal(d Draft, t Terms, redactor *redact.Redactor) *result.Result {
	d.Findings = distinct(d.Findings)
	// Waivers and earlier overrides meet a message as it is shown, so that none can test a guess at a secret.
	d.hideFindings(redactor)
	unused := d.waive(t.Now, redactor)
	for i := range d.Findings {
		f := &d.Findings[i]
		if f.Blocking = t.blocks(f); d.Carried != nil && Liftable(f) {
			if earlier := d.Carried(f); earlier != nil {
				f.Blocking, f.Override = false, &result.Override{By: earlier.By, Reason: redactor.Text(earlier.Reason)}
			}
		}
	}
	if d.Offer != nil {
		d.Offer(d.Findings, redactor)
	}
	r := &result.Result{FormatVersion: result.FormatVersion, Commit: *cmp.Or(d.Commit, &t.Commit), Audit: d.Audit}
	var ifWhole []result.Diagnostic
	if !d.Failed() {
		ifWhole = append(unused, d.IfWhole...)
	}
	if t.Shard == nil {
		d.Note(ifWhole...)
	} else {
		shard := *t.Shard
		shard.Work = cmp.Or(d.Work, shard.Work)
		shard.IfAllAgree, r.Shard = slices.Concat(shard.IfAllAgree, ifWhole), &shard
	}
	d.hide(redactor)

	for _, rule := range d.Rules {
		r.Rules = append(r.Rules, rule.Rule)
	}
	for _, sealed := range d.Sealed {
		d.Add(Draft{Evaluated: sealed.Evaluated, Units: sealed.Units, Findings: sealed.Findings, Diagnostics: sealed.Diagnostics})
		r.Rules, r.Audit = append(r.Rules, sealed.Rules...), r.Audit || sealed.Audit
	}
	r.Evaluated, r.Units, r.Findings, r.Diagnostics = d.Evaluated, orEmpty(d.Units), orEmpty(d.Findings), orEmpty(d.Diagnostics)
	if t.Override != nil {
		lift(r.Findings, &result.Override{By: t.Override.By, Reason: redactor.Text(t.Override.Reason)})
	}
	// Only now, since the order of the raw messages would say something about the secrets in them.
	order(r)
	return r
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

func (t Terms) blocks(f *result.Finding) bool {
	switch {
	case f.Outcome == result.OutcomeError:
		return true
	case f.Level == result.Advisory, f.Waived, f.Existing && !t.BlockExisting:
		return false
	case f.Outcome == result.OutcomeUnknown:
		return f.OnUnknown == result.UnknownBlocks || f.OnUnknown == "" && t.OnUnknown == result.UnknownBlocks
	default:
		return true
	}
}

// Liftable leaves out mandatory denials, and policies that failed.
func Liftable(f *result.Finding) bool {
	return f.Blocking && (f.Outcome == result.OutcomeUnknown || f.Outcome == result.OutcomeDeny && f.Level == result.Overridable)
}

func lift(findings []result.Finding, override *result.Override) {
	for i := range findings {
		if f := &findings[i]; Liftable(f) {
			f.Blocking, f.Override = false, override
		}
	}
}

func (d *Draft) hideFindings(redactor *redact.Redactor) {
	wordings := map[string]func() string{}
	for _, rule := range d.Rules {
		wordings[rule.Name] = rule.Source
	}
	for i := range d.Findings {
		f := &d.Findings[i]
		f.Attribute = redactor.Attribute(f.Attribute)
		f.Message = redactor.Message(f.Message, wordings[f.Rule], f.Address, f.Rule, f.Component, f.File, f.Target, f.Attribute)
	}
}

// hide does the rest, after hideFindings.
func (d *Draft) hide(redactor *redact.Redactor) {
	for _, finish := range d.Unfinished {
		finish(redactor)
	}
	for i := range d.Diagnostics {
		p := &d.Diagnostics[i]
		p.Summary = redactor.Text(p.Summary, p.File, p.Target, p.Component)
		p.Detail = redactor.Text(p.Detail, p.File, p.Target, p.Component)
	}
	for i := range d.Units {
		u := &d.Units[i]
		u.Reason = redactor.Text(u.Reason, append([]string{u.Target, u.Component}, u.DependsOn...)...)
	}
}
