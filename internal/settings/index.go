package settings

import (
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
)

// WaiverIndex finds the waivers of a finding without trying each of them.
type WaiverIndex struct {
	waivers []*Waiver
	// Each waiver is in all of these. A search uses the one that rules out most.
	addresses, messages, targets, deployments, components patterns
}

// IndexWaivers indexes the waivers.
func IndexWaivers(waivers []*Waiver) *WaiverIndex {
	x := &WaiverIndex{waivers: waivers}
	for i, w := range waivers {
		x.addresses.addAddress(w.Address, i)
		x.messages.add(w.Message, i)
		x.targets.add(w.Target, i)
		x.deployments.add(w.Deployment, i)
		x.components.addAddress(w.Component, i)
	}
	return x
}

// Covering returns, in the order written, the waivers that cover one of the addresses that a finding names.
// The aliases are those of its rule.
func (x *WaiverIndex) Covering(f *result.Finding, at string, aliases []string) (found []*Waiver) {
	fewest := x.addresses.fittingAddress(at)
	for _, others := range []func() [][]int{
		func() [][]int { return x.messages.fitting(nil, comparableMessage(f)) },
		func() [][]int { return x.targets.fitting(nil, f.Target) },
		func() [][]int { return x.deployments.fitting(nil, f.Deployment) },
		func() [][]int { return x.components.fittingAddress(f.Component) },
	} {
		if total(fewest) <= 1 {
			break
		} else if lists := others(); total(lists) < total(fewest) {
			fewest = lists
		}
	}
	places := slices.Concat(fewest...)
	slices.Sort(places)
	for _, i := range slices.Compact(places) {
		if w := x.waivers[i]; w.CoversAt(f, at, aliases...) {
			found = append(found, w)
		}
	}
	return found
}

func total(lists [][]int) (n int) {
	for _, list := range lists {
		n += len(list)
	}
	return n
}

// patterns files each pattern under the text that it starts or ends with. It may give too many, and never too few.
type patterns struct {
	whole        map[string][]int
	starts, ends affixes
}

type affixes struct {
	byText  map[string][]int
	lengths []int
}

func file(lists *map[string][]int, key string, place int) {
	if *lists == nil {
		*lists = map[string][]int{}
	}
	(*lists)[key] = append((*lists)[key], place)
}

func (a *affixes) add(text string, place int) {
	if file(&a.byText, text, place); !slices.Contains(a.lengths, len(text)) {
		a.lengths = append(a.lengths, len(text))
	}
}

func (p *patterns) add(pattern string, place int) {
	start, _, starred := strings.Cut(pattern, "*")
	switch end := pattern[strings.LastIndex(pattern, "*")+1:]; {
	case !starred && pattern != "":
		file(&p.whole, pattern, place)
	case len(start) >= len(end):
		p.starts.add(start, place)
	default:
		p.ends.add(end, place)
	}
}

// addAddress adds the usual spelling too, in which an address is looked up.
func (p *patterns) addAddress(pattern string, place int) {
	p.add(pattern, place)
	if parsed, err := address.Parse(pattern); err == nil && parsed.String() != pattern {
		file(&p.whole, parsed.String(), place)
	}
}

func (p *patterns) fitting(lists [][]int, text string) [][]int {
	lists = append(lists, p.whole[text])
	for _, n := range p.starts.lengths {
		if n <= len(text) {
			lists = append(lists, p.starts.byText[text[:n]])
		}
	}
	for _, n := range p.ends.lengths {
		if n <= len(text) {
			lists = append(lists, p.ends.byText[text[len(text)-n:]])
		}
	}
	return lists
}

// mostKeys bounds the spellings of one address, which double with each key.
const mostKeys = 6

// fittingAddress looks an address up with and without each of its keys.
func (p *patterns) fittingAddress(text string) [][]int {
	lists := p.fitting(nil, text)
	if !strings.Contains(text, "[") {
		return lists
	}
	instance, _ := address.Parse(text)
	spellings := []address.Address{instance}
	for i, step := range instance {
		if step.Key.IsNone() {
			continue
		}
		if len(spellings) == 1<<mostKeys {
			return p.all()
		}
		for _, keyed := range spellings {
			bare := slices.Clone(keyed)
			bare[i].Key = address.Key{}
			spellings = append(spellings, bare)
		}
	}
	for _, spelling := range spellings {
		if written := spelling.String(); written != text {
			lists = p.fitting(lists, written)
		}
	}
	return lists
}

func (p *patterns) all() (lists [][]int) {
	for _, filed := range []map[string][]int{p.whole, p.starts.byText, p.ends.byText} {
		for _, list := range filed {
			lists = append(lists, list)
		}
	}
	return lists
}
