package native

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/policy/internal/message"
	"github.com/stackgate/stackgate/policy/internal/tristate"
)

const maxMessageBytes = 1 << 20

// answer is what a policy says of one subject. Its zero value is a pass.
type answer struct {
	denials   []denial
	undecided *undecided
	err       error
}

type wording struct {
	text, attribute string
	// set is the value of attribute that would satisfy the rule, as JSON.
	set string
}

type denial struct {
	wording
	level result.Level
}

// undecided is a denial that some fillings of the unknowns give and others do not.
type undecided struct {
	level  result.Level
	causes []tristate.Cause
	doubts tristate.Doubts
	// possible is one of the messages that it could give, if any is known.
	possible string
}

func (a answer) passes() bool { return len(a.denials) == 0 && a.undecided == nil && a.err == nil }

func readMessage(member *ast.Term) (wording, error) {
	var m wording
	text := member
	if object, ok := member.Value.(ast.Object); ok {
		if text = object.Get(ast.InternedTerm("msg")); text == nil {
			return m, errors.New("an object without msg")
		}
		if attribute := object.Get(ast.InternedTerm("attribute")); attribute != nil {
			name, ok := attribute.Value.(ast.String)
			if !ok {
				return m, fmt.Errorf("an attribute of type %s", ast.ValueName(attribute.Value))
			}
			if !strings.Contains(string(name), message.Unset) {
				m.attribute, m.set = string(name), settable(object.Get(ast.InternedTerm("set")))
			}
		}
	}
	s, ok := text.Value.(ast.String)
	if !ok {
		return m, fmt.Errorf("a message of type %s", ast.ValueName(text.Value))
	}
	if len(s) > maxMessageBytes {
		return m, fmt.Errorf("a message of more than %d MiB", maxMessageBytes>>20)
	}
	m.text = string(s)
	return m, nil
}

// settable gives the JSON of a value, unless there is none or it quotes what is not there.
func settable(t *ast.Term) string {
	if t == nil {
		return ""
	}
	value, err := ast.JSON(t.Value)
	text, failure := json.Marshal(value)
	if err != nil || failure != nil || strings.Contains(string(text), message.Unset) || strings.Contains(string(text), tristate.Placeholder) {
		return ""
	}
	return string(text)
}

// deny adds the members of a set.
func (a *answer) deny(p *Policy, set *messageSet, members []*ast.Term) {
	seen := map[string]bool{}
	for _, d := range a.denials {
		seen[d.text] = true
	}
	for _, member := range members {
		m, err := readMessage(member)
		if err != nil {
			a.err = set.misshapen("holds " + err.Error())
			return
		}
		// A finding is known by its message.
		if !seen[m.text] {
			seen[m.text] = true
			a.denials = append(a.denials, denial{m, p.levelOf(set)})
		}
	}
}

func (s *messageSet) misshapen(what string) error {
	at := s.rules[0].Location
	return fmt.Errorf("%s:%d: %s %s, but must be a set of strings or of objects with msg", at.File, at.Row, s.name, what)
}

// findings words an answer. before is the answer for the subject as it was, if it was.
func (a answer) findings(p *Policy, before answer, subject result.Finding, at result.Locator) []result.Finding {
	var findings []result.Finding
	add := func(outcome result.Outcome, level result.Level, m wording, existing bool) {
		f := subject
		f.Rule, f.OnUnknown, f.Outcome, f.Level = p.Name, p.OnUnknown, outcome, level
		f.Message, f.Attribute, f.Existing = m.text, m.attribute, existing
		f.Severity, f.Set = p.Severity, m.set
		if at != nil {
			place := at.Locate(m.attribute)
			f.File, f.Line = place.File, place.Line
		}
		findings = append(findings, f)
	}
	if a.err != nil {
		add(result.OutcomeError, p.Level, wording{text: fmt.Sprintf("The policy %s failed: %v.", p.Name, a.err)}, false)
		return findings
	}
	// Only a denial that was sure before proves that one is not new.
	old := make(map[string]result.Level, len(before.denials))
	for _, d := range before.denials {
		old[d.text] = cmp.Or(old[d.text], d.level)
	}
	for _, d := range a.denials {
		add(result.OutcomeDeny, d.level, d.wording, old[d.text] == d.level)
	}
	if u := a.undecided; u != nil {
		existing := before.undecided != nil && before.undecided.level == u.level && before.undecided.message() == u.message()
		// A policy that denies has answered, unless the open question could weigh more.
		if !slices.ContainsFunc(findings, func(f result.Finding) bool {
			return (f.Level == u.level || u.level == result.Advisory) && (existing || !f.Existing)
		}) {
			add(result.OutcomeUnknown, u.level, u.message(), existing)
			if waits := result.Addresses(u.doubts.WaitsFor()); len(waits) > 0 {
				findings[len(findings)-1].WaitsFor = &waits
			}
		}
	}
	return findings
}

func (u *undecided) message() wording {
	const named = 3
	var m wording
	var names []string
	for _, c := range u.causes {
		if m.attribute == "" {
			m.attribute = c.Attribute
		}
		names = append(names, c.Name)
	}
	if len(names) > named+1 {
		names = append(names[:named], fmt.Sprintf("%d more", len(names)-named))
	}
	list, verb := names[0], "is"
	if n := len(names) - 1; n > 0 {
		list, verb = strings.Join(names[:n], ", ")+" and "+names[n], "are"
	}
	m.text = fmt.Sprintf("The answer depends on %s, which %s not known yet.", list, verb)
	if u.possible != "" {
		m.text += " If it denies: " + u.possible
	}
	return m
}
