package report

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
)

// tier is how early a part of the Markdown goes when it is too long: the last goes first.
type tier int

const (
	tierDestroyed tier = iota
	tierVerdict
	tierNotes
	tierUndecided
	tierPartialUnits
	tierLifted
	tierAdvisory
	tierUnits
	tierExisting
	tierGraph
)

// part is a piece of Markdown that can be left out whole.
type part struct {
	text string
	tier tier
	// depth is the part's place in its own list. Within a tier the deepest go first,
	// so that a rule with a thousand findings cannot crowd out a rule with one.
	depth int
	// counts is how many of the section's things the part stands for.
	counts  int
	dropped bool
}

// section is a list of parts in a frame, which stays even when they all go.
type section struct {
	open, close string
	noun        string
	parts       []*part
}

func (s *section) add(text string, t tier, depth, counts int) {
	s.parts = append(s.parts, &part{text: text, tier: t, depth: depth, counts: counts})
}

// leading ranks the first few parts with the deletions, however many those are: a verdict needs its reason.
func (s *section) leading() *section {
	for _, p := range s.parts[:min(len(s.parts), inlineLimit)] {
		p.tier, p.depth = tierDestroyed, openLimit
	}
	return s
}

// folded hides the section behind a summary, which holds no untrusted text.
func (s *section) folded(summary string) *section {
	s.open = "<details><summary>" + summary + "</summary>\n\n" + s.open
	s.close += "\n</details>\n"
	return s
}

const (
	cutSection = "\n_Too long: %s not shown here._\n"
	cutReport  = "> [!NOTE]\n> This report was too long, so its least important parts were dropped. " +
		"The verdict counts everything, and the JSON result lists it.\n"
)

// fit joins the head and the sections within limit bytes, if limit is not zero.
func fit(head string, sections []*section, limit int) []byte {
	sections = slices.DeleteFunc(sections, func(s *section) bool { return len(s.parts) == 0 })
	whole := assemble(head, sections)
	if limit == 0 || len(whole) <= limit {
		return whole
	}
	const roomForCount = 40
	excess := len(whole) + len(cutReport) + len(sections)*(len(cutSection)+roomForCount) - limit
	var parts []*part
	for _, s := range sections {
		parts = append(parts, s.parts...)
	}
	slices.SortStableFunc(parts, func(a, b *part) int { return cmp.Or(cmp.Compare(a.tier, b.tier), cmp.Compare(a.depth, b.depth)) })
	for _, p := range slices.Backward(parts) {
		if excess <= 0 {
			break
		}
		p.dropped = true
		excess -= len(p.text)
	}
	return append(assemble(head, sections), "\n"+cutReport...)
}

func assemble(head string, sections []*section) []byte {
	b := bytes.NewBufferString(head)
	for _, s := range sections {
		b.WriteString("\n" + s.open)
		dropped := 0
		for _, p := range s.parts {
			if p.dropped {
				dropped += p.counts
			} else {
				b.WriteString(p.text)
			}
		}
		if dropped > 0 {
			fmt.Fprintf(b, cutSection, count(dropped, s.noun))
		}
		b.WriteString(s.close)
	}
	return b.Bytes()
}
