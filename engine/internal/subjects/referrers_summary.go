package subjects

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/stackgate/stackgate/engine/internal/eval"
	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// summaryTracer follows references through the plan's configuration, for a
// resource whose files are not at hand. That lists what an expression refers
// to, but not how, and has no locals.
type summaryTracer struct {
	*builder
	// mu is held by each resource's Tracer.
	mu sync.Mutex
	// byBlock holds the instances that stay, by their module instance and block.
	byBlock map[string][]*planjson.Change
	// byAddress holds the same by their whole address.
	byAddress map[string]*planjson.Change
	// parsed holds each block's references by argument, and passedOn what
	// comes through each variable and output.
	parsed   map[*block]map[string][]string
	passedOn map[string]lead
}

// lead is what following some references gave.
type lead struct {
	eval.Sources
	// lostIn lists the module instances in which there may be more.
	lostIn []string
}

func (l *lead) add(more lead) {
	l.Add(more.Sources)
	l.lostIn = slices.Compact(slices.Sorted(slices.Values(slices.Concat(l.lostIn, more.lostIn))))
}

// site is where references are written: in one instance of a block, in a module instance.
type site struct {
	module  address.Address
	key     address.Key
	forEach []byte
}

func newSummaryTracer(b *builder) *summaryTracer {
	return &summaryTracer{builder: b, parsed: map[*block]map[string][]string{}, passedOn: map[string]lead{}}
}

// arguments follows each of a resource's arguments.
func (t *summaryTracer) arguments(i *instance) map[string]lead {
	arguments := map[string]lead{}
	add := func(name string, more lead) {
		if found := arguments[name]; len(more.Sure)+len(more.Maybe)+len(more.lostIn) > 0 {
			found.add(more)
			arguments[name] = found
		}
	}
	for name, references := range t.referencesIn(i.block) {
		if rawjson.Get(i.After, name) != nil || isPending(i, name) {
			add(name, t.follow(site{i.path.Parent(), i.path.Last().Key, i.block.summary.ForEach}, references))
		}
	}
	for name, value := range rawjson.Members(i.After) {
		if i.block.summary == nil && !slices.Contains(selfNaming, string(name)) || hasDynamicBlocks(value, i.block.expressions[string(name)]) {
			add(string(name), t.anything(i.path.Parent()))
		}
	}
	return arguments
}

// hasDynamicBlocks reports whether more nested blocks were planned than the configuration shows.
func hasDynamicBlocks(value, expression []byte) bool {
	return bytes.HasPrefix(value, []byte("[{")) && !rawjson.IsObject(expression) && len(rawjson.List(value)) > len(rawjson.List(expression))
}

// anything is where an expression that cannot be seen may lead: to whatever is in its module, or was passed to it.
func (t *summaryTracer) anything(module address.Address) lead {
	name := module.String()
	if _, asked := t.passedOn[name]; !asked {
		found := lead{lostIn: []string{name}}
		t.passedOn[name] = found
		if call := t.callOf(module); call != nil {
			for variable := range rawjson.Members(call.Expressions) {
				found.add(t.variable(module, string(variable)))
			}
		}
		found.Sources = found.Distinct().Doubted()
		t.passedOn[name] = found
	}
	return t.passedOn[name]
}

func (t *summaryTracer) callOf(module address.Address) *planjson.Call {
	if caller := t.summaryOf(module.Parent()); caller != nil && len(module) > 0 {
		return caller.Calls[module.Last().Name]
	}
	return nil
}

func (t *summaryTracer) referencesIn(b *block) map[string][]string {
	if t.parsed[b] == nil {
		t.parsed[b] = map[string][]string{}
		for name, expression := range b.expressions {
			if references := referencesOf(expression); len(references) > 0 {
				t.parsed[b][name] = references
			}
		}
	}
	return t.parsed[b]
}

func (t *summaryTracer) follow(at site, references []string) (found lead) {
	whole := longest(references)
	for _, reference := range whole {
		switch kind, rest, _ := strings.Cut(reference, "."); kind {
		case "local":
			found.add(t.anything(at.module))
		case "var":
			found.add(t.variable(at.module, rest))
		case "module":
			found.add(t.output(at.module, reference))
		case "each":
			if strings.HasPrefix(rest, "value") {
				found.add(t.eachValue(at))
			}
		case "count", "data", "ephemeral", "path", "self", "terraform", "tofu":
		default:
			found.Add(t.resource(at, reference, whole))
		}
	}
	return found
}

// longest drops the shorter forms that the plan lists after each reference:
// a.b[0].id is followed by a.b[0] and a.b.
func longest(references []string) []string {
	var whole []string
	for n, reference := range references {
		if n > 0 {
			if rest, cut := strings.CutPrefix(references[n-1], reference); cut && rest != "" && (rest[0] == '.' || rest[0] == '[') {
				continue
			}
		}
		whole = append(whole, reference)
	}
	return whole
}

// head splits a reference into the step that it starts with and the name that follows.
func head(reference string) (step address.Step, next string) {
	for end := 0; end <= len(reference); end++ {
		if end < len(reference) && reference[end] != '.' {
			continue
		}
		if path, err := address.Parse(reference[:end]); err == nil && len(path) == 1 {
			return path[0], firstName(strings.TrimPrefix(reference[end:], "."))
		}
	}
	return address.Step{}, ""
}

func firstName(text string) string {
	if end := strings.IndexAny(text, ".["); end >= 0 {
		return text[:end]
	}
	return text
}

// find returns the instances of a block, and the one with a key if there is one.
func (t *summaryTracer) find(module address.Address, step address.Step, key address.Key) (all []*planjson.Change, keyed eval.Sources) {
	if t.byBlock == nil {
		t.byBlock, t.byAddress = map[string][]*planjson.Change{}, map[string]*planjson.Change{}
		for _, i := range t.instances {
			if name := address.Join(i.path.Parent().String(), eval.BlockName(i.path.Last())); !i.change.Leaves() {
				t.byBlock[name], t.byAddress[name+i.path.Last().Key.String()] = append(t.byBlock[name], i.change), i.change
			}
		}
	}
	name := address.Join(module.String(), eval.BlockName(step))
	if one := cmp.Or(t.byAddress[name+key.String()], t.byAddress[name]); one != nil {
		keyed.Sure = []*planjson.Change{one}
	}
	return t.byBlock[name], keyed
}

// resource follows a reference to a resource. When it has no key, the others in
// its expression tell how an instance is chosen: with nothing but each.key or
// count.index it is the one of the same key. Otherwise it may be any of them.
func (t *summaryTracer) resource(at site, reference string, others []string) eval.Sources {
	step, _ := head(reference)
	key := step.Key
	others = slices.DeleteFunc(slices.Clone(others), func(other string) bool { return other == reference })
	if key.IsNone() && (slices.Equal(others, []string{"each.key"}) || slices.Equal(others, []string{"count.index"})) {
		key = at.key
	}
	all, keyed := t.find(at.module, step, key)
	if keyed.Sure == nil {
		return eval.Sources{Maybe: all}
	}
	return keyed
}

func (t *summaryTracer) eachValue(at site) lead {
	references := longest(referencesOf(at.forEach))
	if len(references) == 1 {
		step, _ := head(references[0])
		if _, keyed := t.find(at.module, step, at.key); keyed.Sure != nil && step.Key.IsNone() {
			return lead{Sources: keyed}
		}
	}
	found := t.follow(site{module: at.module}, slices.DeleteFunc(references, func(r string) bool { return strings.HasPrefix(r, "each.") }))
	found.Sources = found.Doubted()
	return found
}

func (t *summaryTracer) variable(module address.Address, rest string) lead {
	call, name := t.callOf(module), firstName(rest)
	if call == nil {
		return lead{}
	}
	return t.passOn(site{module.Parent(), module.Last().Key, call.ForEach}, module, "var."+name, rawjson.Get(call.Expressions, name))
}

func (t *summaryTracer) output(module address.Address, reference string) lead {
	step, name := head(reference)
	inner := append(slices.Clip(module), step)
	summary := t.summaryOf(inner)
	if summary == nil || name == "" { // some output of some instance
		return t.anything(inner)
	}
	return t.passOn(site{module: inner}, inner, "output."+name, rawjson.Get(summary.Outputs, name, "expression"))
}

// passOn follows the expression of a variable or output. Whoever receives
// several resources that way may be using any of them.
func (t *summaryTracer) passOn(at site, module address.Address, name string, expression []byte) lead {
	if expression == nil {
		return lead{}
	}
	name = address.Join(module.String(), name)
	if _, asked := t.passedOn[name]; !asked {
		t.passedOn[name] = lead{} // which ends a cycle
		found := t.follow(at, referencesOf(expression))
		if found.Sources = found.Distinct(); len(found.Sure) > 1 {
			found.Sources = found.Doubted()
		}
		t.passedOn[name] = found
	}
	return t.passedOn[name]
}
