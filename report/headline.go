package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
)

// Counts are the numbers in a report's headline.
type Counts struct {
	// Errors counts error diagnostics and policies that failed.
	Errors   int
	Blocking int
	// Unknown counts every undecided check, whether or not it blocks.
	Unknown int
	// Advisory, Overridden, Waived and Existing count the other findings that do not block.
	Advisory, Overridden, Waived, Existing int
	// Unplanned, Deferred and Previewed count units.
	Unplanned, Deferred, Previewed int
	// Destroyed counts the resources that are deleted or replaced.
	Destroyed int
}

// Count tallies a result.
func Count(r *result.Result) Counts {
	var by [standings]int
	var c Counts
	for i := range r.Findings {
		f := &r.Findings[i]
		by[standingOf(f)]++
		c.Unknown += one(f.Outcome == result.OutcomeUnknown)
	}
	c.Errors, c.Blocking, c.Advisory = by[failed], by[blocking], by[advisory]
	c.Overridden, c.Waived, c.Existing = by[overridden], by[waived], by[existing]
	for _, d := range r.Diagnostics {
		c.Errors += one(d.Severity == result.SeverityError)
	}
	for _, u := range r.Units {
		c.Unplanned += one(unplanned(u))
		c.Deferred += one(u.Status == result.Deferred)
		c.Previewed += one(u.Preview)
		c.Destroyed += max(len(u.Deletions), u.Changes.Remove)
	}
	return c
}

// Headline is the verdict in one line, with everything that qualifies it.
func Headline(r *result.Result) string {
	c := Count(r)
	return verdictWords(r.Verdict) + ": " + c.summary() + ". " + coverage(r, c) + "."
}

func verdictWords(v result.Verdict) string {
	switch v {
	case result.Pass:
		return "Passed"
	case result.Fail:
		return "Failed"
	default:
		return "Could not check everything"
	}
}

func (c Counts) summary() string {
	found := list(
		some(c.Errors, "error"), some(c.Blocking, "blocking finding"), some(c.Unknown, "undecided check"),
		some(c.Advisory, "warning"), labelled(c.Overridden, "overridden"), labelled(c.Waived, "waived"),
		labelled(c.Existing, "existing"))
	if found == "" {
		found = "no findings"
	}
	if c.Destroyed > 0 {
		found += "; destroys " + count(c.Destroyed, "resource")
	}
	return found
}

func coverage(r *result.Result, c Counts) string {
	judged := "Judged"
	if r.Audit {
		judged = "Audited"
	}
	text := fmt.Sprintf("%s %s and %s in %s", judged,
		count(r.Evaluated.Resources, "resource"), count(r.Evaluated.Providers, "provider"), count(len(r.Units), "unit"))
	if r.Evaluated == (result.Evaluated{}) {
		// One deployment's share of a result has no such counts, and an empty run has no use for them.
		text = "Covers " + count(len(r.Units), "unit")
	}
	if but := list(labelled(c.Unplanned, "not planned"), labelled(c.Deferred, "deferred"), labelled(c.Previewed, "previewed")); but != "" {
		text += " (" + but + ")"
	}
	return text
}

func describeChanges(c result.Changes) string {
	return cmp.Or(listChanges(c), "no changes")
}

func listChanges(c result.Changes) string {
	return list(labelled(c.Add, "to add"), labelled(c.Change, "to change"), labelled(c.Remove, "to destroy"),
		labelled(c.Import, "to import"), labelled(c.Move, "to move"), labelled(c.Forget, "to forget"),
		labelled(c.Defer, "deferred"), some(c.ActionInvocation, "action invocation"))
}

func one(counts bool) int {
	if counts {
		return 1
	}
	return 0
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// some is count, or nothing for zero.
func some(n int, noun string) string {
	if n == 0 {
		return ""
	}
	return count(n, noun)
}

func labelled(n int, label string) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("%d %s", n, label)
}

func list(parts ...string) string {
	return join(", ", parts...)
}

// join leaves out empty parts.
func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(p string) bool { return p == "" }), separator)
}
