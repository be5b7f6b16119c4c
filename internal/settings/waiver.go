package settings

import (
	"slices"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
)

// Waiver excuses a rule's findings on some addresses until a day. In each of
// its names * matches any text, and one that is empty matches everything. An
// empty Address is the exception: it matches a finding that has none.
type Waiver struct {
	Rule, Address                 string
	Target, Deployment, Component string
	Message                       string `json:",omitempty"`
	Reason                        string
	// Exact takes Address, Component and Message as they are written: a * is a *, and an address names one instance.
	Exact bool `json:",omitempty"`
	// Expires is the start of its last day, in UTC.
	Expires time.Time
	At      result.Position
	// Unnamed holds the targets and deployments that a pull request adds. A waiver that names a deployment does not reach them.
	Unnamed *Parts `json:"-"`
}

// Expired reports whether the last day is over.
func (w *Waiver) Expired(now time.Time) bool {
	return !now.Before(w.Expires.AddDate(0, 0, 1))
}

// ExpiresSoon reports whether the last day is at most two weeks from today.
func (w *Waiver) ExpiresSoon(now time.Time) bool {
	return !now.AddDate(0, 0, 14).Before(w.Expires)
}

// Covers reports whether the waiver names the finding, on its own address. A
// policy that failed checked nothing, so its error is never covered.
func (w *Waiver) Covers(f *result.Finding) bool { return w.CoversAt(f, f.Address) }

// CoversAt is Covers for one of the addresses that a finding names. Its rule also goes by the aliases, in any letter case.
func (w *Waiver) CoversAt(f *result.Finding, address string, aliases ...string) bool {
	named := Match(w.Rule, f.Rule) || slices.ContainsFunc(aliases, func(alias string) bool { return strings.EqualFold(alias, w.Rule) })
	if !named || f.Outcome == result.OutcomeError || !w.CoversPart(f.Target, f.Deployment) {
		return false
	}
	instance, message := namesInstance, Match
	if w.Exact {
		instance, message = equal, equal
	}
	return instance(w.Address, address) && (w.Component == "" || instance(w.Component, f.Component)) &&
		(w.Message == "" || message(w.Message, comparableMessage(f)))
}

func equal(a, b string) bool { return a == b }

// comparableMessage is the message as it would be read back from the settings.
func comparableMessage(f *result.Finding) string {
	return cty.NormalizeString(strings.TrimSpace(f.Message))
}

// CoversPart reports whether the waiver reaches into a deployment of a target.
func (w *Waiver) CoversPart(target, deployment string) bool {
	return (w.Target == "" || Match(w.Target, target)) && (w.Deployment == "" || Match(w.Deployment, deployment) && !w.Unnamed.has(target, deployment))
}

// namesInstance lets a step without a key stand for all of its instances.
func namesInstance(pattern, text string) bool {
	if Match(pattern, text) {
		return true
	}
	if !strings.Contains(text, "[") {
		return false
	}
	instance, err := address.Parse(text)
	if err != nil {
		return false
	}
	if block, err := address.Parse(pattern); err == nil && len(block) == len(instance) && block.Contains(instance) {
		return true
	}
	last := instance.Last()
	last.Key = address.Key{}
	return Match(pattern, instance.Static().String()) || Match(pattern, append(instance.Parent(), last).String())
}

// Match reports whether text fits a pattern in which * matches any text and
// nothing else is special. Addresses are full of brackets.
func Match(pattern, text string) bool {
	first, rest, starred := strings.Cut(pattern, "*")
	if !starred {
		return pattern == text
	}
	text, ok := strings.CutPrefix(text, first)
	for ok {
		var piece string
		if piece, rest, starred = strings.Cut(rest, "*"); !starred {
			return strings.HasSuffix(text, piece)
		}
		_, text, ok = strings.Cut(text, piece)
	}
	return false
}
