package tristate

import (
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

const (
	// maxChoices bounds the values of a choice, and the calls that one call on choices turns into.
	maxChoices = 256
	// maxCases bounds the evaluations that ByCases adds.
	maxCases = 32
)

// either is one of the values, for the reason w.
func either(values []Value, w *why) Value {
	var choices []Value
	for _, v := range values {
		inner := []Value{v}
		if v.isChoice() {
			inner, w = v.choices, join(w, v.chooser)
		}
		for _, choice := range inner {
			if len(choices) > maxChoices {
				return unknown(anyKind, join(w, reasons(values...)))
			}
			if !slices.ContainsFunc(choices, choice.alike) {
				choices = append(choices, choice)
			}
		}
	}
	if len(choices) == 1 {
		return choices[0]
	}
	v := unknown(anyKind, join(w, reasons(choices...)))
	v.choices, v.chooser = choices, w
	return v
}

func (v Value) isChoice() bool { return v.partial != nil && v.choices != nil }

// alike reports whether two values say the same, which does not make unknown ones equal.
func (v Value) alike(other Value) bool {
	if v.isKnown() && other.isKnown() {
		return v.term.Equal(other.term)
	}
	return v.partial == other.partial
}

// inEach is the truth of a test of a choice.
func (v Value) inEach(test func(Value) truth) truth {
	t := test(v.choices[0])
	for _, choice := range v.choices[1:] {
		if other := test(choice); other != t {
			t = perhaps(join(join(t.maybe, other.maybe), v.chooser))
		}
	}
	return t
}

// oneOf reduces what each case may give to one option, or none. It is sure if each case has a sure one.
func oneOf(cases [][]option, chooser *why) []option {
	var values []Value
	var maybe *why
	w := chooser
	for _, options := range cases {
		for _, o := range options {
			values, w = append(values, o.value), join(w, o.maybe)
		}
		if len(options) == 0 {
			maybe = join(maybe, chooser)
		} else if options[0].maybe != nil {
			maybe = join(join(maybe, chooser), doubts(options))
		}
	}
	if values == nil {
		return nil
	}
	return []option{{either(values, w), maybe}}
}

// forEachChoice makes a call once for each value that its arguments may have, so that
// a function which tests an argument and then uses it sees the same value both times.
func (e *Evaluator) forEachChoice(args []Value, call func(args []Value, chooser *why) []option) []option {
	calls := 1
	var chooser *why
	for _, arg := range args {
		if arg.isChoice() {
			calls, chooser = min(calls*len(arg.choices), maxChoices+1), join(chooser, arg.chooser)
		}
	}
	if calls == 1 || calls > maxChoices {
		return call(args, chooser)
	}
	cases := make([][]option, calls)
	e.reachedUnless(chooser, func() bool {
		for n := range cases {
			picked, rest := slices.Clone(args), n
			for i, arg := range args {
				if arg.isChoice() {
					picked[i], rest = arg.choices[rest%len(arg.choices)], rest/len(arg.choices)
				}
			}
			cases[n] = call(picked, chooser)
		}
		return true
	})
	return oneOf(cases, chooser)
}

// commonEntries lists the entries of all of a choice's values. One that each of them has is sure.
func (v Value) commonEntries() []entry {
	lists := make([][]entry, len(v.choices))
	for i, choice := range v.choices {
		lists[i] = slices.Collect(choice.all)
	}
	entries := []entry{}
	for i := range lists {
		for _, e := range lists[i] {
			if i > 0 || !e.sure() || len(lists[0]) > maxCompared || !v.takeFromEach(&e, lists[1:]) {
				e.doubt, e.pending = e.unless(v.chooser), false
			}
			e.order = join(e.order, v.chooser)
			entries = append(entries, e)
		}
	}
	return entries
}

// takeFromEach merges into e an entry with its value from each list, if each has one.
func (v Value) takeFromEach(e *entry, lists [][]entry) bool {
	at := make([]int, len(lists))
	for i, list := range lists {
		if at[i] = slices.IndexFunc(list, func(other entry) bool { return other.sure() && other.value.alike(e.value) }); at[i] < 0 {
			return false
		}
	}
	keys := []Value{e.key}
	for i, list := range lists {
		keys, e.doubt = append(keys, list[at[i]].key), e.and(list[at[i]].doubt)
		lists[i] = slices.Delete(list, at[i], at[i]+1)
	}
	e.key = either(keys, v.chooser)
	return true
}

// commonSketch keeps what two messages share, with a placeholder for the words or fields that differ.
func commonSketch(a, b *ast.Term) *ast.Term {
	if a.Equal(b) {
		return a
	}
	if object, ok := a.Value.(ast.Object); ok && Known(b).kind() == objectKind {
		common := ast.NewObject()
		object.Foreach(func(key, value *ast.Term) {
			if other := b.Get(key); other != nil {
				common.Insert(key, commonSketch(value, other))
			}
		})
		return ast.NewTerm(common)
	}
	first, _ := a.Value.(ast.String)
	second, _ := b.Value.(ast.String)
	x, y := strings.Fields(string(first)), strings.Fields(string(second))
	start, end := 0, 0
	for start < min(len(x), len(y)) && x[start] == y[start] {
		start++
	}
	for start+end < min(len(x), len(y)) && x[len(x)-1-end] == y[len(y)-1-end] {
		end++
	}
	return ast.StringTerm(strings.Join(slices.Concat(x[:start], []string{Placeholder}, x[len(x)-end:]), " "))
}

// ByCases improves an answer that rests on choices in the input, by evaluating the set for
// each of their options. That relates the tests of one choice to each other.
func (e *Evaluator) ByCases(path ast.Ref, term *ast.Term, gaps []Gap, a Answer) Answer {
	budget := maxCases
	var split func(Answer, map[choiceAt]int) Answer
	split = func(a Answer, picked map[choiceAt]int) Answer {
		sources := a.Doubts.why.sources()
		i := slices.IndexFunc(sources, func(s *source) bool { return s.choice != nil })
		if i < 0 || len(sources[i].choice.Options) > budget {
			return a
		}
		s := sources[i]
		cases := make([]Answer, len(s.choice.Options))
		budget -= len(cases)
		for n := range cases {
			more := map[choiceAt]int{{s.gap, s.choice}: n}
			maps.Copy(more, picked)
			got, err := e.Members(path, withGaps(term, gaps, more))
			if err != nil || got.Lost || got.Failed {
				return a
			}
			cases[n] = split(got, more)
		}
		return commonAnswer(cases, &why{source: s})
	}
	return split(a, nil)
}

func commonAnswer(cases []Answer, chooser *why) (common Answer) {
	for i, a := range cases {
		common.Possible = append(common.Possible, a.Possible...)
		if a.Doubts.Any() {
			common.Doubts.why = join(join(common.Doubts.why, chooser), a.Doubts.why)
		}
		for _, member := range a.Sure {
			switch {
			case slices.ContainsFunc(cases, func(other Answer) bool { return !slices.ContainsFunc(other.Sure, member.Equal) }):
				if common.Doubts.why = join(common.Doubts.why, chooser); !strings.Contains(member.String(), Placeholder) {
					common.Possible = append(common.Possible, member)
				}
			case i == 0:
				common.Sure = append(common.Sure, member)
			}
		}
	}
	return common
}
