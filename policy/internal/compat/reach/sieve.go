package reach

import (
	"cmp"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/stackgate/stackgate/policy/internal/jsonast"
	"github.com/stackgate/stackgate/policy/internal/reads"
)

// fewChanges is the size below which a sieve costs more than it saves.
const fewChanges = 32

// naming has the fields in which every change differs. A rule mostly reads them last, for its message.
var naming = []string{"address", "module_address", "name", "index"}

// Sieve is the start of a rule that loops over the changes, up to where it reads their names.
// Most changes look alike to that start. So it is tried on one of each kind, and the rule then
// loops over only the kinds that got through. OPA still gives every answer.
type Sieve struct {
	// Body gives Key the position of each sample that gets through.
	Key  *ast.Term
	Body ast.Body

	loop *ast.Term
	// changeType is nil if the rule takes any.
	changeType *ast.Term
	// shape is what Body reads of a change.
	shape *jsonast.Shape
}

// sieves must come before any loop is rewritten, since it analyses the rules.
func (r *Reach) sieves(analyzer *reads.Analyzer, changes ast.Ref) (found []*Sieve) {
	if r.hasEffects() {
		return nil
	}
	var path []any
	for _, step := range changes[1:] {
		path = append(path, string(step.Value.(ast.String)))
	}
	for rule := range r.rules {
		member, loop := loopOver(changes, rule.Body[0])
		if loop == nil || len(rule.Head.Args) > 0 {
			continue
		}
		key := loop.Value.(ast.Ref)[len(changes)]
		end := 1 + slices.IndexFunc(append(slices.Clone(rule.Body[1:]), nil), func(x *ast.Expr) bool { return x == nil || names(x, member, key) })
		start := &ast.Rule{Head: ast.NewHead("sieve", nil, ast.BooleanTerm(true)), Body: rule.Body[:end], Module: rule.Module, Location: rule.Location}
		s := &Sieve{Key: key, loop: loop, changeType: requiredType(member, rule.Body[1:]), shape: reads.Shape(analyzer.Rule(start).Reads).At(path).Element()}
		if end > 1 && s.shape != nil && s.shape.Field("address") == nil {
			samples := ast.RefTerm(ast.InputRootDocument, ast.StringTerm(indexKey), samplesKey, ast.InternedTerm(len(found)), key)
			s.Body = append(ast.Body{ast.Equality.Expr(member, samples)}, rule.Body[1:end]...)
			found = append(found, s)
		}
	}
	return found
}

// names reports whether an expression reads what tells one change from all others.
func names(x *ast.Expr, member, key *ast.Term) (found bool) {
	ast.WalkVars(x, func(v ast.Var) bool {
		found = found || key.Value.Compare(v) == 0
		return found
	})
	ast.WalkRefs(x, func(ref ast.Ref) bool {
		if len(ref) > 1 && ref[0].Equal(member) {
			field, _ := ref[1].Value.(ast.String)
			found = found || slices.Contains(naming, string(field))
		}
		return found
	})
	return found
}

// hasEffects reports whether it could matter how often an expression is evaluated.
func (r *Reach) hasEffects() (found bool) {
	for rule := range r.rules {
		ast.WalkExprs(rule, func(x *ast.Expr) bool {
			if x.IsCall() {
				builtin := ast.BuiltinMap[x.Operator().String()]
				found = found || builtin == ast.InternalPrint || builtin != nil && builtin.Nondeterministic && builtin != ast.NowNanos
			}
			return found
		})
	}
	return found
}

// Index is the input's entry for the rules that IndexByType rewrote.
type Index struct {
	changes *ast.Array
	// byType has an object for each type, of its changes by their positions.
	byType   ast.Object
	sortings []*sorting
}

// sorting is a sieve's changes, sorted into kinds.
type sorting struct {
	*Sieve
	// positions lists the changes, and kinds the sample that stands for each.
	positions, kinds []int
	samples          []*ast.Term
	seen             map[string]int
	// passed is nil until it is known which samples get through.
	passed ast.Set
}

// The keys of an Index beside the types, which are strings.
var samplesKey, sievedKey = ast.InternedTerm(0), ast.InternedTerm(1)

// NewIndex sorts the changes by type, and takes the samples for each sieve. It
// visits each change once, since fetching one from memory costs more than reading it.
func NewIndex(changes *ast.Array, sieves []*Sieve) *Index {
	x := &Index{changes: changes, byType: ast.NewObject()}
	takers := map[ast.Value][]*sorting{}
	for _, s := range sieves {
		var taken ast.Value
		if s.changeType != nil {
			taken = s.changeType.Value
		}
		x.sortings = append(x.sortings, &sorting{Sieve: s, seen: map[string]int{}})
		takers[taken] = append(takers[taken], x.sortings[len(x.sortings)-1])
	}
	byType := map[ast.String][][2]*ast.Term{}
	var key []byte
	for i := range changes.Len() {
		change := changes.Elem(i)
		for _, s := range takers[nil] {
			key = s.add(i, change, key)
		}
		if name, ok := cmp.Or(change.Get(typeKey), ast.InternedNullTerm).Value.(ast.String); ok {
			byType[name] = append(byType[name], ast.Item(ast.InternedTerm(i), change))
			for _, s := range takers[name] {
				key = s.add(i, change, key)
			}
		}
	}
	for name, members := range byType {
		x.byType.Insert(ast.NewTerm(name), ast.ObjectTerm(members...))
	}
	for _, s := range x.sortings {
		if len(s.positions) < fewChanges || len(s.samples) > len(s.positions)/2 {
			s.samples = nil
		}
	}
	return x
}

// add returns the buffer that it is given for the key.
func (s *sorting) add(position int, change *ast.Term, key []byte) []byte {
	key = s.shape.AppendKey(key[:0], change)
	kind, known := s.seen[string(key)]
	if !known {
		kind = len(s.samples)
		s.seen[string(key)], s.samples = kind, append(s.samples, change)
	}
	s.positions, s.kinds = append(s.positions, position), append(s.kinds, kind)
	return key
}

// Sampled reports whether any sieve is worth trying.
func (x *Index) Sampled() bool {
	return slices.ContainsFunc(x.sortings, func(s *sorting) bool { return s.samples != nil })
}

// Passed takes what the nth sieve's query gave.
func (x *Index) Passed(n int, samples ast.Set) { x.sortings[n].passed = samples }

// Entry has, for each sieve, all its changes until it is known which pass.
func (x *Index) Entry() (key, value *ast.Term) {
	samples, sieved := make([]*ast.Term, len(x.sortings)), make([]*ast.Term, len(x.sortings))
	for n, s := range x.sortings {
		switch samples[n] = ast.ArrayTerm(s.samples...); {
		case s.passed != nil && s.samples != nil:
			var kept [][2]*ast.Term
			for i, position := range s.positions {
				if s.passed.Contains(ast.InternedTerm(s.kinds[i])) {
					kept = append(kept, ast.Item(ast.InternedTerm(position), x.changes.Elem(position)))
				}
			}
			sieved[n] = ast.ObjectTerm(kept...)
		case s.changeType == nil:
			sieved[n] = ast.NewTerm(x.changes)
		default:
			sieved[n] = cmp.Or(x.byType.Get(s.changeType), ast.InternedEmptyObject)
		}
	}
	index := ast.NewObject(ast.Item(samplesKey, ast.ArrayTerm(samples...)), ast.Item(sievedKey, ast.ArrayTerm(sieved...)))
	x.byType.Foreach(index.Insert)
	return ast.StringTerm(indexKey), ast.NewTerm(index)
}
