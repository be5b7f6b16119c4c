package subjects

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// selfNaming lists the attributes that name a resource itself, even where they repeat another's id.
var selfNaming = []string{"id", "arn", "self_link"}

// setPriors gives each resource that the plan leaves alone, or updates in place, its former self.
func (b *builder) setPriors() {
	b.rewind(result.NoOp)
	updated := b.rewind(result.Update)
	types := map[string]bool{}
	for i := 0; i < len(b.instances) && len(updated) > 0; i++ {
		types[b.instances[i].Type] = true
	}
	for _, i := range updated {
		former := i.former()
		former.After, former.AfterSensitive, former.Unknown = i.Before, i.BeforeSensitive, []result.Path{}
		former.MayShrink, former.MayGrow, former.Deferred = nil, nil, false
		if i.Prior = nil; !i.Deferred && !i.MayReplace {
			i.Former, i.ReadBack = former, b.readBack(i, types)
		}
	}
}

// readBack lists what the code leaves out of an updated resource, and a provider reads back from the cloud. A provider's
// own defaults are left out too, but they are no lists, and no type of resource is named after one, as aws_s3_bucket_policy is.
func (b *builder) readBack(i *instance, types map[string]bool) (names []string) {
	wrote, whole := b.written(i), planned{i.change.After, i.change.Unknown, i.change.AfterSensitive, nil}
	for key, value := range rawjson.Members(i.After) {
		name := string(key)
		if (rawjson.IsArray(value) && string(value) != "[]" || types[i.Type+"_"+name]) && bytes.Equal(value, rawjson.Get(i.Before, name)) && wrote.field(name, whole).absent() {
			names = append(names, name)
		}
	}
	return names
}

// rewind sets the Prior of the resources with an action to the resource amid its former surroundings, and returns them.
func (b *builder) rewind(action result.Action) (untouched []*instance) {
	for _, i := range b.instances {
		if i.Action == action && !i.Importing {
			i.Prior, untouched = i.Resource, append(untouched, i)
		}
	}
	if b.Needs.Referrers && len(untouched) > 0 {
		for _, i := range untouched {
			rewindReferrers(i)
		}
		b.restoreReferrers(untouched)
	}
	unrecorded := map[*result.Provider]*result.Provider{}
	for _, i := range untouched {
		if i.Provider != nil {
			if unrecorded[i.Provider] == nil {
				unrecorded[i.Provider] = unrecordedProvider(i.Provider)
			}
			i.former().Provider = unrecorded[i.Provider]
		}
		// State does not show what the block used to hold.
		i.former().Lifecycle, i.former().Provisioners = nil, nil
		if len(i.Unknown) > 0 && b.Preview {
			prior := i.former()
			prior.After, prior.Unknown = i.Before, []result.Path{}
		}
		if i.MovedFrom != "" {
			rewindAddress(i)
		}
	}
	return untouched
}

// unrecordedProvider is what a plan shows of the provider that a resource used
// to have: neither which instance it was, nor how that was configured.
func unrecordedProvider(p *result.Provider) *result.Provider {
	return &result.Provider{
		Type: p.Type, Source: p.Source, Config: result.Object("{}"), Unknown: []result.Path{{}}, Literal: []result.Path{},
		KeyUnknown: true, VersionUnknown: true, Context: p.Context, At: p.At,
	}
}

// former returns the resource's Prior as a copy that can be changed.
func (i *instance) former() *result.Resource {
	if i.Prior == i.Resource {
		prior := *i.Resource
		prior.Prior, prior.Referrers = nil, slices.Clone(i.Referrers)
		i.Prior = &prior
	}
	return i.Prior
}

func rewindAddress(i *instance) {
	if path, err := address.Parse(i.MovedFrom); err == nil {
		prior, last := i.former(), path.Last()
		prior.Address, prior.Module, prior.Name, prior.Index = i.MovedFrom, path.Parent().String(), last.Name, index(last.Key)
	}
}

// asBefore returns a resource with the address and values that it had before the change.
func asBefore(r *result.Resource) *result.Resource {
	before := *r
	before.After, before.AfterSensitive, before.Unknown = r.Before, r.BeforeSensitive, []result.Path{}
	before.Address = cmp.Or(r.MovedFrom, r.Address)
	return &before
}

// rewindReferrers takes back what the change does to the present referrers.
func rewindReferrers(i *instance) {
	changes := func(r result.Referrer) bool {
		return r.Of.Action != result.NoOp || r.Of.Importing || r.Of.MovedFrom != ""
	}
	if !slices.ContainsFunc(i.Referrers, changes) {
		return
	}
	prior := i.former()
	prior.Referrers = prior.Referrers[:0]
	named := indexByIdentifier([]*instance{i}, func(i *instance) []byte { return i.Before })
	for _, r := range i.Referrers {
		was, is := rawjson.Get(r.Of.Before, r.Attribute), rawjson.Get(r.After, r.Attribute)
		switch {
		case !changes(r):
			prior.Referrers = append(prior.Referrers, r)
		case was == nil || r.Of.Importing:
		// If it has the name more often now, the old ones may have been labels that happen to match.
		case bytes.Equal(was, is) || len(namedIn(was, named)) >= max(1, len(namedIn(is, named))):
			prior.Referrers = append(prior.Referrers, referrer(asBefore(r.Of), r.Attribute))
		default:
			prior.ReferrersUnknown = true
		}
	}
}

// restoreReferrers adds the referrers that the change deletes or points
// elsewhere. Their old configuration is gone, so they are known by their values.
func (b *builder) restoreReferrers(untouched []*instance) {
	named := indexByIdentifier(untouched, func(i *instance) []byte { return i.Before })
	blocks := map[string]*priorBlock{}
	for _, i := range untouched {
		if blocks[i.block.address] == nil {
			blocks[i.block.address] = &priorBlock{}
		}
		blocks[i.block.address].instances = append(blocks[i.block.address].instances, i)
	}
	for _, from := range b.instances {
		if from.Action == result.NoOp || from.Before == nil || from.Deposed != "" {
			continue
		}
		found := restoreFrom(from, named)
		if from.change.Leaves() {
			b.restoreDependencies(from, blocks, found)
		}
	}
}

// restoreDependencies looks harder among the blocks that the state says a
// resource depended on: any of their values counts, not only an identifier.
func (b *builder) restoreDependencies(from *instance, blocks map[string]*priorBlock, found []string) {
	var unexplained []*priorBlock
	for _, dependency := range b.plan.DependedOn(from.change) {
		name := b.relative(dependency)
		if blocks[name] != nil && !slices.Contains(found, name) {
			found, unexplained = append(found, restoreFrom(from, blocks[name].byValue())...), append(unexplained, blocks[name])
		}
	}
	if len(found) > 0 {
		return // the rest are indirect, since the state lists those too
	}
	for _, block := range unexplained {
		for _, i := range block.instances {
			i.former().ReferrersUnknown = true
		}
		block.instances = nil
	}
}

// priorBlock holds the instances of a block that the change leaves alone.
type priorBlock struct {
	instances []*instance
	values    map[string][]*instance
}

// byValue maps each string that only one of the instances has to that instance.
func (p *priorBlock) byValue() map[string][]*instance {
	if p.values == nil {
		p.values = map[string][]*instance{"": nil}
		for _, i := range p.instances {
			for text := range rawjson.Strings(i.Before) {
				if owners, seen := p.values[string(text)]; !seen {
					p.values[string(text)] = []*instance{i}
				} else if !slices.Contains(owners, i) {
					p.values[string(text)] = nil
				}
			}
		}
	}
	return p.values
}

// restoreFrom makes a resource a former referrer of those that it used to name, and returns their blocks.
func restoreFrom(from *instance, named map[string][]*instance) (blocks []string) {
	for name, was := range rawjson.Members(from.Before) {
		targets := namedIn(was, named)
		if len(targets) == 0 || slices.Contains(selfNaming, string(name)) ||
			!from.change.Leaves() && bytes.Equal(was, rawjson.Get(from.After, string(name))) {
			continue
		}
		restored := referrer(asBefore(from.Resource), string(name))
		same := func(r result.Referrer) bool {
			return r.Address == restored.Address && r.Attribute == restored.Attribute
		}
		for _, to := range targets {
			if blocks = append(blocks, to.block.address); !slices.ContainsFunc(to.Prior.Referrers, same) {
				to.former().Referrers = append(to.former().Referrers, restored)
			}
		}
	}
	return blocks
}

// namedIn finds names among a value's strings, and within policy documents.
func namedIn(value []byte, named map[string][]*instance) (found []*instance) {
	for text := range rawjson.Strings(value) {
		for part := range bytes.SplitSeq(text, []byte(`"`)) {
			found = append(found, named[string(bytes.TrimSuffix(part, []byte("/*")))]...)
		}
	}
	return found
}
