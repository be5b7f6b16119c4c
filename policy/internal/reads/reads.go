// Package reads works out, without running it, which parts of the input a
// compiled rule can read. It follows aliases, helper rules and function
// arguments. Where it loses track of a value, all of that value counts as read.
package reads

import (
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/stackgate/stackgate/policy/internal/jsonast"
)

// Path leads into the input. A step that is not a constant string begins with
// jsonast.Each, and goes on with the term that was written there.
type Path []string

// IsEach reports whether a step may be any key or index.
func IsEach(step string) bool { return strings.HasPrefix(step, jsonast.Each) }

func (p Path) key() string { return strings.Join(p, "\x01") }

func (p Path) child(step string) Path { return append(slices.Clip(p), step) }

// String writes the path as Rego.
func (p Path) String() string {
	text := "input"
	for _, step := range p {
		switch {
		case IsEach(step):
			text += "[_]"
		case ast.IsVarCompatibleString(step):
			text += "." + step
		default:
			text += fmt.Sprintf("[%q]", step)
		}
	}
	return text
}

// Read is one use of a part of the input.
type Read struct {
	Path Path
	// Whole is false if all that matters is whether it is there, and its value if it is a scalar.
	Whole bool
	// At is nil if the read is not one that the author can be told about, as under a with.
	At *ast.Location
	// Against is the scalar that it is compared with, if any.
	Against ast.Value
	// Skips is set for a test such as x != true, which looks as if it held for
	// an attribute that is not set, although it is undefined then.
	Skips bool
	// Types are those that the resource or provider on the path is tested to have. Nil is any.
	Types []string
}

// Summary is what one definition of a rule reads.
type Summary struct {
	Reads []Read
	// needs holds, by path, the strings of which one must be there for the body to succeed.
	needs  map[string][]string
	result []origin
}

// Needs returns the strings of which a field of the input must be one for the
// body to succeed, or nil if it sees no such test.
func (s *Summary) Needs(field string) []string { return s.needs[field] }

// origin is a part of the input that a variable may hold.
type origin struct {
	path Path
	// mixed is set if the variable may hold something else instead, such as a default.
	mixed bool
}

// Shape gathers reads into what to convert.
func Shape(reads []Read) *jsonast.Shape {
	shape := &jsonast.Shape{}
	for _, r := range reads {
		path := slices.Clone(r.Path)
		for i, step := range path {
			if IsEach(step) {
				path[i] = jsonast.Each
			}
		}
		shape.Add(path, r.Whole)
	}
	return shape
}

// Analyzer remembers the helpers that it has seen. It is not safe for concurrent use.
type Analyzer struct {
	compiler  *ast.Compiler
	summaries map[call]*Summary
	// calls counts the different arguments for which each rule was analysed.
	calls map[*ast.Rule]int
}

type call struct {
	rule *ast.Rule
	args string
}

// maxCalls and maxOrigins keep functions that call each other from multiplying the work.
const (
	maxCalls   = 2000
	maxOrigins = 32
)

// New makes an analyzer for a compiler's rules.
func New(compiler *ast.Compiler) *Analyzer {
	return &Analyzer{compiler: compiler, summaries: map[call]*Summary{}, calls: map[*ast.Rule]int{}}
}

// Reached reports whether the rule was analysed, itself or as a helper.
func (a *Analyzer) Reached(rule *ast.Rule) bool { return a.calls[rule] > 0 }

// Rule returns what a definition reads if all of its value is used.
func (a *Analyzer) Rule(rule *ast.Rule) *Summary {
	s := a.summary(rule, nil)
	w := walker{reads: slices.Clip(s.Reads)}
	w.use(s.result, nil)
	return &Summary{Reads: w.reads, needs: s.needs}
}

func (a *Analyzer) summary(rule *ast.Rule, args []variable) *Summary {
	key := call{rule, signature(args)}
	if s := a.summaries[key]; s != nil {
		return s
	}
	if a.calls[rule]++; a.calls[rule] > maxCalls {
		return &Summary{Reads: []Read{{Whole: true}}}
	}
	s := &Summary{}
	for link := rule; link != nil; link = link.Else {
		w := walker{Analyzer: a, variables: map[ast.Var]variable{}}
		for i, param := range link.Head.Args {
			var arg variable
			if i < len(args) {
				arg = args[i]
			}
			w.bind(param, arg)
		}
		s.needs = w.body(link.Body, func() { s.result = append(s.result, w.head(link.Head)...) })
		s.Reads = append(s.Reads, w.reads...)
	}
	if rule.Else != nil {
		s.needs, s.result = nil, mixed(s.result)
	}
	s.Reads = withoutRepeats(s.Reads)
	a.summaries[key] = s
	return s
}

// signature is the same for arguments that lead to the same reads.
func signature(args []variable) string {
	var b strings.Builder
	for _, arg := range args {
		for _, o := range arg.origins {
			fmt.Fprintf(&b, "%q%t", []string(o.path), o.mixed)
		}
		if arg.constant != nil {
			b.WriteString(arg.constant.String())
		}
		b.WriteByte(0)
	}
	return b.String()
}

func mixed(origins []origin) []origin {
	changed := make([]origin, len(origins))
	for i, o := range origins {
		changed[i] = origin{path: o.path, mixed: true}
	}
	return changed
}

func withoutRepeats(reads []Read) []Read {
	type identity struct {
		path, types  string
		whole, skips bool
		at           *ast.Location
		against      ast.Value
	}
	const few = 32
	if len(reads) < few {
		return reads
	}
	seen := map[identity]bool{}
	return slices.DeleteFunc(reads, func(r Read) bool {
		id := identity{r.Path.key(), Path(r.Types).key(), r.Whole, r.Skips, r.At, r.Against}
		repeated := seen[id]
		seen[id] = true
		return repeated
	})
}

// Owner splits a path that leads into the attributes of a resource or provider.
// owner is the path of that resource or provider, and section is before, after or config.
func (p Path) Owner() (owner Path, section string, attribute Path) {
	i := slices.IndexFunc(p, func(step string) bool { return step == "before" || step == "after" || step == "config" })
	if i < 0 {
		return nil, "", nil
	}
	return p[:i], p[i], p[i+1:]
}
