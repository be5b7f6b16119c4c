package report

import (
	"cmp"
	"fmt"

	"github.com/stackgate/stackgate/engine/result"
)

// UnitName names a unit, a deployment or a target. The target "." goes without
// saying when there is more to say.
func UnitName(target, deployment, component string) string {
	return cmp.Or(scope(target, deployment, component), target)
}

func scope(target, deployment, component string) string {
	if target == "." {
		target = ""
	}
	return join(" / ", target, deployment, component)
}

func unitName(u result.Unit) string {
	return UnitName(u.Target, u.Deployment, u.Component)
}

// unitWords is unitName for a sentence, where a lone dot would be taken for its end.
func unitWords(u result.Unit) string {
	return cmp.Or(scope(u.Target, u.Deployment, u.Component), "the working directory (.)")
}

// subject names what a finding is about, and where that belongs.
func subject(f *result.Finding) string {
	return cmp.Or(join(" in ", findingAddress(f), scope(f.Target, f.Deployment, f.Component)), f.Target)
}

func findingAddress(f *result.Finding) string { return withDeposed(f.Address, f.Deposed) }

func withDeposed(address, deposed string) string {
	if deposed != "" {
		return address + " (deposed " + deposed + ")"
	}
	return address
}

func position(file string, line int) string {
	if file == "" || line < 1 {
		return file
	}
	return fmt.Sprintf("%s:%d", file, line)
}

// remark is what a reader must know about one instance besides the message.
func remark(f *result.Finding) string {
	var fate, lifted string
	if f.Action == result.Delete || f.Action == result.Replace {
		fate = destroyedWord(f.Action)
	}
	switch {
	case f.Override != nil:
		lifted = "approved by " + f.Override.By + ": " + f.Override.Reason
	case f.Waived:
		lifted = join(": ", "waived", f.WaiverReason)
	}
	return join("; ", fate, lifted)
}

func severityWords(f *result.Finding) string {
	if f.Severity == "" {
		return ""
	}
	return string(f.Severity) + " severity"
}

func destroyedWord(a result.Action) string {
	if a == result.Replace {
		return "replaced"
	}
	return "deleted"
}

func unplanned(u result.Unit) bool {
	return u.Status != result.Planned && u.Status != result.Deferred
}

const previewLimits = "A preview cannot see a provider's validation, what data sources would read, or replacements."

// statusWords says how a unit was planned.
func statusWords(u result.Unit) string {
	switch {
	case unplanned(u):
		return "not planned"
	case u.Status == result.Deferred && u.Preview:
		return "deferred and previewed"
	case u.Preview:
		return "previewed"
	default:
		return string(u.Status)
	}
}

// caveat says why a unit falls short of a full plan. It is empty when it does not.
func caveat(u result.Unit) string {
	switch {
	case u.Status != result.Planned:
		return cmp.Or(u.Reason, "see the errors")
	case u.Preview:
		return "planned from provider schemas, without credentials"
	default:
		return ""
	}
}

// unitRemarks gives the caveat and the deletions of a unit as sentences, for the
// formats that have no better place for them.
func unitRemarks(u result.Unit) []string {
	var remarks []string
	if text := caveat(u); text != "" {
		remarks = append(remarks, unitWords(u)+" was "+statusWords(u)+": "+text)
	}
	for _, d := range u.Deletions {
		remarks = append(remarks, "DESTROYS "+join(" in ", d.Address, scope(u.Target, u.Deployment, u.Component))+" ("+destroyedWord(d.Action)+")")
	}
	return remarks
}
