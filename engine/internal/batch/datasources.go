package batch

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/datasource"
	"github.com/stackgate/stackgate/engine/internal/shadow"
	"github.com/stackgate/stackgate/engine/internal/standin"
	"github.com/stackgate/stackgate/engine/internal/subjects"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// dataBlocks holds the data blocks of which an attempt may know something. A question's key is an index.
type dataBlocks struct {
	mu     sync.Mutex
	blocks []*dataBlock
}

type dataBlock struct {
	job *Job
	// address has no keys.
	address  address.Address
	declared *config.Resource
	settings func() datasource.Settings
	facts    datasource.Facts

	assumed  []datasource.Assumption
	problems []result.Diagnostic
}

// ask returns a job's shadow.Options.Ask. Only the stand-in needs one, and a destruction reads nothing.
func (a *attempt) ask(job *Job) func(*config.Tree, *config.Resource) (shadow.Question, bool) {
	if !job.StandIn || job.Destroys() {
		return nil
	}
	settings := sync.OnceValue(func() subjects.Settings { return subjects.NewSettings(job.planner.describe(job)) })
	return func(module *config.Tree, declared *config.Resource) (question shadow.Question, ok bool) {
		block := &dataBlock{job: job, declared: declared}
		block.address, _ = address.Parse(module.Prefix() + declared.Address())
		if len(block.address) == 0 {
			return question, false
		}
		if block.facts = job.Facts.For(job.Address, block.address); len(block.facts) == 0 && !datasource.Determined(declared.Type) {
			return question, false
		}
		installed := a.Providers[module.ProviderSource(declared.Provider.Name)]
		block.settings = sync.OnceValue(func() (s datasource.Settings) {
			if installed != nil {
				s.Version = installed.Version
			}
			s.Region, s.DefaultTags = settings().Of(module, declared)
			return s
		})
		if installed != nil && installed.Schema.DataSource(declared.Type) != nil {
			for name, attribute := range installed.Schema.DataSource(declared.Type).Block.Attributes {
				if attribute.Computed && declared.Attribute(name) != nil {
					question.MayBeNull = append(question.MayBeNull, name)
				}
			}
		}
		question.Key, a.data.blocks = strconv.Itoa(len(a.data.blocks)), append(a.data.blocks, block)
		return question, true
	}
}

// answer fills in the instances of a block.
func (d *dataBlocks) answer(q standin.Question) cty.Value {
	d.mu.Lock()
	defer d.mu.Unlock()
	n, _ := strconv.Atoi(q.Key)
	block := d.blocks[n]
	if !q.Value.IsKnown() || q.Value.IsNull() || q.Value.LengthInt() == 0 {
		return q.Value
	}
	switch {
	case block.declared.Attribute("count") != nil:
		each := q.Value.AsValueSlice()
		for i, planned := range each {
			each[i] = block.read(q, address.IntKey(i), planned)
		}
		return cty.TupleVal(each)
	case block.declared.Attribute("for_each") != nil:
		each := q.Value.AsValueMap()
		for key, planned := range each {
			each[key] = block.read(q, address.StringKey(key), planned)
		}
		return cty.ObjectVal(each)
	default:
		return block.read(q, address.Key{}, q.Value)
	}
}

func (b *dataBlock) read(q standin.Question, key address.Key, planned cty.Value) cty.Value {
	if !planned.IsKnown() || planned.IsNull() {
		return planned
	}
	at := slices.Clone(b.address)
	for i, call := range q.Calls {
		at[i].Key = keyOf(call)
	}
	at[len(at)-1].Key = key
	v, assumed, problems := datasource.Instance{Address: at, Planned: planned, Settings: b.settings, Facts: b.facts, Written: func(name string) bool {
		return b.declared.Attribute(name) != nil && !q.Unset[name] || len(b.declared.Blocks(name)) > 0
	}}.Read()
	b.assumed, b.problems = append(b.assumed, assumed...), append(b.problems, hclfile.Diagnostics(problems)...)
	return v
}

func keyOf(v cty.Value) address.Key {
	switch {
	case !v.IsKnown():
		return address.UnknownKey()
	case v.IsNull():
		return address.Key{}
	case v.Type() == cty.Number:
		index, _ := v.AsBigFloat().Int64()
		return address.IntKey(int(index))
	default:
		return address.StringKey(v.AsString())
	}
}

// reportProblems fails the jobs whose facts do not fit, and reports whether there were any.
func (d *dataBlocks) reportProblems() (found bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, block := range d.blocks {
		for _, problem := range block.problems {
			block.job.report(problem)
			found = true
		}
	}
	return found
}

// noteFacts says, for each file of facts, what a job's plan rests on. The values may be secret.
func (d *dataBlocks) noteFacts(job *Job) {
	used := map[*datasource.Fact][]string{}
	for _, block := range d.blocks {
		for _, assumed := range block.assumed {
			if block.job == job {
				used[assumed.Fact] = append(used[assumed.Fact], assumed.Attribute)
			}
		}
	}
	byFile := map[string][]string{}
	for fact, attributes := range used {
		names := slices.Compact(slices.Sorted(slices.Values(attributes)))
		byFile[fact.Range.Filename] = append(byFile[fact.Range.Filename], fact.String()+" ("+strings.Join(names, ", ")+")")
	}
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		slices.Sort(byFile[file])
		job.report(result.Notef(result.Position{File: file, Line: 1}, "Facts were assumed",
			"The preview took these from %s, and nothing checked them: %s.", file, strings.Join(byFile[file], "; ")))
	}
}

// UnusedFacts warns of the facts that name nothing, once all the jobs that have them are planned.
func (p *Planner) UnusedFacts(facts datasource.Facts) []result.Diagnostic {
	return hclfile.Diagnostics(facts.Unmatched(func(dataSourceType string) (lacks bool) {
		for _, installed := range p.Providers {
			if installed.Schema.DataSource(dataSourceType) != nil {
				return false
			}
			lacks = lacks || strings.HasPrefix(dataSourceType, installed.Schema.ProviderType()+"_")
		}
		return lacks
	}))
}
