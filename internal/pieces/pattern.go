package pieces

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/stackgate/stackgate/engine/result"
)

// maxSteps bounds the transitions that are worked out for one pattern and text. Past it the answer is not known.
const maxSteps = 20_000

// Pattern is a regular expression, run on all fillings of a text at once. It is not safe for concurrent use.
type Pattern struct {
	program *syntax.Prog
	// cuts are the characters at which the program may begin to treat characters differently.
	cuts   []rune
	states map[string]*state
	steps  int
}

// state is where the program can be after some text.
type state struct {
	threads []uint32
	// last stands for the character before, as far as ^, $ and \b care.
	last rune
	next map[rune]*state
}

// matched is the state after a match, which no further text undoes.
var matched = &state{}

// Compile takes the syntax of package regexp.
func Compile(expression string) (*Pattern, error) {
	tree, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return nil, err
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return nil, err
	}
	cuts := []rune{0, '\n', '\n' + 1, '0', '9' + 1, 'A', 'Z' + 1, '_', '_' + 1, 'a', 'z' + 1}
	for _, inst := range program.Inst {
		for _, char := range inst.Rune {
			cuts = append(cuts, char, char+1)
			for other := unicode.SimpleFold(char); len(inst.Rune) == 1 && other != char; other = unicode.SimpleFold(other) {
				cuts = append(cuts, other, other+1)
			}
		}
	}
	slices.Sort(cuts)
	return &Pattern{program: program, cuts: slices.Compact(cuts)}, nil
}

// Match reports whether the pattern is found in a text, if that holds whatever fills its holes.
func (p *Pattern) Match(text []result.Piece) (found, known bool) {
	// Starting afresh makes the answer independent of what was asked before.
	p.states, p.steps = map[string]*state{}, 0
	states := []*state{p.state(nil, -1)}
	for _, piece := range text {
		for _, char := range piece.Text {
			states = p.after(states, []rune{char}, map[*state]bool{})
		}
		if piece.Hole != nil {
			states = p.fill(states, piece.Hole)
		}
		if p.steps > maxSteps {
			return false, false
		}
	}
	matches := 0
	for _, s := range states {
		if p.step(s, -1) == matched {
			matches++
		}
	}
	return matches == len(states), matches == len(states) || matches == 0
}

// fill gives the states that some text of a hole leads to.
func (p *Pattern) fill(states []*state, hole *result.Hole) (reached []*state) {
	var chars []rune
	for i, char := range p.cuts {
		for char <= unicode.MaxRune && (!utf8.ValidRune(char) || strings.ContainsRune(hole.Lacks, char)) {
			char++
		}
		if char <= unicode.MaxRune && (i+1 == len(p.cuts) || char < p.cuts[i+1]) {
			chars = append(chars, char)
		}
	}
	seen := map[*state]bool{}
	if !hole.NotEmpty {
		for _, s := range states {
			seen[s], reached = true, append(reached, s)
		}
	}
	for len(states) > 0 {
		states = p.after(states, chars, seen)
		reached = append(reached, states...)
	}
	return reached
}

// after gives the states, not yet seen, that one of the characters leads to.
func (p *Pattern) after(states []*state, chars []rune, seen map[*state]bool) (reached []*state) {
	for _, s := range states {
		for i := 0; i < len(chars) && p.steps <= maxSteps; i++ {
			if next := p.step(s, chars[i]); !seen[next] {
				seen[next], reached = true, append(reached, next)
			}
		}
	}
	return reached
}

// step reads a character, or -1 for the end of the text.
func (p *Pattern) step(s *state, char rune) *state {
	if s == matched {
		return matched
	}
	if s.next[char] == nil {
		p.steps++
		s.next[char] = p.advance(s, char)
	}
	return s.next[char]
}

func (p *Pattern) advance(s *state, char rune) *state {
	var threads []uint32
	visited, context := make([]bool, len(p.program.Inst)), syntax.EmptyOpContext(s.last, char)
	for todo := append(slices.Clone(s.threads), uint32(p.program.Start)); len(todo) > 0; {
		at := todo[len(todo)-1]
		if todo = todo[:len(todo)-1]; visited[at] {
			continue
		}
		visited[at] = true
		switch inst := &p.program.Inst[at]; inst.Op {
		case syntax.InstMatch:
			return matched
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			todo = append(todo, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			todo = append(todo, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^context == 0 {
				todo = append(todo, inst.Out)
			}
		default:
			if inst.MatchRune(char) {
				threads = append(threads, inst.Out)
			}
		}
	}
	slices.Sort(threads)
	switch {
	case syntax.IsWordChar(char):
		char = 'a'
	case char != '\n':
		char = ' '
	}
	return p.state(slices.Compact(threads), char)
}

func (p *Pattern) state(threads []uint32, last rune) *state {
	key := []byte{byte(last)}
	for _, at := range threads {
		key = binary.AppendUvarint(key, uint64(at))
	}
	if p.states[string(key)] == nil {
		p.states[string(key)] = &state{threads: threads, last: last, next: map[rune]*state{}}
	}
	return p.states[string(key)]
}

// globToken is one term of a glob. The last alternative takes what Glob does not translate.
var globToken = regexp.MustCompile(`(?s)\*+|\\.|\[!?(?:[^\\\]!-]-[^\\\]]|[^\\\]!-]+)\]|.`)

// Glob translates a valid pattern of Rego's glob.match into a regular expression, if it can.
func Glob(glob string, separators []rune) (expression string, ok bool) {
	one := "."
	if len(separators) > 0 {
		one = "[^" + inClass(string(separators)) + "]"
	}
	var b strings.Builder
	depth := 0
	for _, term := range globToken.FindAllString(glob, -1) {
		switch {
		case term == "*":
			b.WriteString(one + "*")
		case term[0] == '*':
			b.WriteString(".*")
		case term == "?":
			b.WriteString(one)
		case term == "{":
			depth++
			b.WriteString("(?:")
		case term == "}" && depth > 0:
			depth--
			b.WriteString(")")
		case term == "," && depth > 0:
			b.WriteString("|")
		case term == "[" || term == `\`:
			return "", false
		case term[0] == '[':
			class, negated := strings.CutPrefix(term[1:len(term)-1], "!")
			if b.WriteString("["); negated {
				b.WriteString("^")
			}
			b.WriteString(strings.ReplaceAll(inClass(class), inClass("-"), "-") + "]")
		default:
			b.WriteString(regexp.QuoteMeta(strings.TrimPrefix(term, `\`)))
		}
	}
	return "(?s)^(?:" + b.String() + ")$", true
}

func inClass(chars string) string {
	var b strings.Builder
	for _, char := range chars {
		fmt.Fprintf(&b, `\x{%x}`, char)
	}
	return b.String()
}
