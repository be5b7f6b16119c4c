package planjson

import (
	"slices"

	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// TakeAnswers gives the instances of data blocks the values that other resources
// were planned with for them, and drops those resources. Each holds its block's
// instances in "value". It is the last step of reading a plan from Parse.
func (p *Plan) TakeAnswers(answers func(name string) (block string, ok bool)) {
	byBlock := map[string]*Change{}
	p.Changes = slices.DeleteFunc(p.Changes, func(c *Change) bool {
		block, ok := answers(c.Path.Last().Name)
		if ok {
			byBlock[address.Join(c.Path.Parent().String(), block)] = c
		}
		return ok
	})
	instances := map[*Change]map[address.Key]answer{}
	for _, c := range p.Changes {
		block := c.Path.Last()
		if block.Kind != address.Data || len(byBlock) == 0 {
			continue
		}
		block.Key = address.Key{}
		holder := byBlock[append(c.Path.Parent(), block).String()]
		if holder == nil {
			continue
		}
		if instances[holder] == nil {
			instances[holder] = answersIn(holder, c.Path.Last().Key)
		}
		if a := instances[holder][c.Path.Last().Key]; rawjson.IsObject(a.value) {
			c.After, c.Raw.After, c.Unknown = a.value, a.value, a.unknown
		}
	}
}

type answer struct {
	value   []byte
	unknown *Mask
}

// answersIn splits a block's value into its instances, given the key of one.
func answersIn(holder *Change, sample address.Key) map[address.Key]answer {
	value, unknown := rawjson.Get(holder.Raw.After, "value"), holder.Unknown.Field("value")
	if sample.IsNone() {
		return map[address.Key]answer{sample: {value, unknown}}
	}
	found := map[address.Key]answer{}
	for i, element := range rawjson.Elements(value) {
		found[address.IntKey(i)] = answer{element, unknown.Item(i)}
	}
	for name, member := range rawjson.Members(value) {
		found[address.StringKey(string(name))] = answer{member, unknown.Field(string(name))}
	}
	return found
}
