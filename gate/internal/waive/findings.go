// Package waive proposes waivers: for the findings of a result, and for the comments that tell other scanners to skip a check.
package waive

import (
	"slices"
	"strings"
	"time"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/verdict"
	"github.com/stackgate/stackgate/internal/redact"
	"github.com/stackgate/stackgate/internal/settings"
)

// Terms are what the new waivers share.
type Terms struct {
	Reason       string
	Expires, Now time.Time
	// Rules, if there are any, choose among the rules by name, pattern or alias.
	Rules []string
	// Existing are the waivers of the settings. What they cover for as long gets no other.
	Existing []settings.Waiver
}

// Chooses reports whether the terms take in a rule.
func (t Terms) Chooses(rule result.Rule) bool {
	return len(t.Rules) == 0 || slices.ContainsFunc(t.Rules, func(name string) bool { return Names(name, rule) })
}

// Names reports whether a name, pattern or alias fits a rule.
func Names(name string, rule result.Rule) bool {
	return settings.Match(name, rule.Name) || slices.ContainsFunc(rule.Aliases.List(), func(alias string) bool { return strings.EqualFold(alias, name) })
}

// list gathers waivers, each once.
type list struct {
	waivers  []settings.Waiver
	seen     map[settings.Waiver]bool
	existing *settings.WaiverIndex
}

func (t Terms) newList() *list {
	var inForce []*settings.Waiver
	for i := range t.Existing {
		if w := &t.Existing[i]; !w.Expired(t.Now) {
			inForce = append(inForce, w)
		}
	}
	return &list{seen: map[settings.Waiver]bool{}, existing: settings.IndexWaivers(inForce)}
}

// add leaves out a waiver that is there already, or whose finding is covered until its last day.
func (l *list) add(w settings.Waiver, f *result.Finding, aliases []string) {
	key := w
	key.Reason = ""
	lasts := func(old *settings.Waiver) bool { return !old.Expires.Before(w.Expires) }
	if !l.seen[key] && !slices.ContainsFunc(l.existing.Covering(f, w.Address, aliases), lasts) {
		l.seen[key], l.waivers = true, append(l.waivers, w)
	}
}

// Findings returns the narrowest waivers that cover the blocking findings of a result,
// and the names of the rules whose findings no waiver can cover.
func Findings(r *result.Result, t Terms) (waivers []settings.Waiver, unwaivable []string) {
	rules := map[string]result.Rule{}
	for _, rule := range r.Rules {
		rules[rule.Name] = rule
	}
	l := t.newList()
	for i := range r.Findings {
		f := &r.Findings[i]
		rule := rules[f.Rule]
		switch rule.Name = f.Rule; {
		case !f.Blocking || !t.Chooses(rule):
		case !verdict.Waivable(f):
			unwaivable = append(unwaivable, f.Rule)
		default:
			for _, address := range verdict.Named(f) {
				w := narrowest(f, address)
				w.Reason, w.Expires = t.Reason, t.Expires
				l.add(w, f, rule.Aliases.List())
			}
		}
	}
	slices.Sort(unwaivable)
	return l.waivers, slices.Compact(unwaivable)
}

func narrowest(f *result.Finding, address string) settings.Waiver {
	w := settings.Waiver{Rule: f.Rule, Target: f.Target, Deployment: f.Deployment, Component: f.Component, Address: address, Message: strings.TrimSpace(f.Message)}
	// Unless it is exact, an address with no key also stands for the instances that count or for_each may add.
	if w.Exact = strings.Contains(w.Address+w.Component+w.Message, "*") || !strings.Contains(w.Message, redact.Hidden); !w.Exact {
		// Another run may not know the secret for one, or may be given another.
		w.Message = strings.ReplaceAll(w.Message, redact.Hidden, "*")
	}
	if w.Address == "" && w.Message == "" {
		w.Message, w.Exact = "*", false // The settings need one of the two.
	}
	return w
}
