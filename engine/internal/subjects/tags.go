package subjects

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/internal/eval"
	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

const allTags = "tags_all"

var (
	ownTags     = result.Path{"tags"}
	defaultTags = result.Path{"default_tags", 0, "tags"}
)

// tag is one value of a tag map. It has no text when it is unknown.
type tag struct {
	text      []byte
	sensitive bool
}

type tagMap map[string]tag

// rebuildTags works out an unknown tags_all key by key. A provider gives up on
// the whole map when one value is unknown, and a stand-in never fills it in.
func (b *builder) rebuildTags(i *instance) {
	unknown := i.change.Unknown.Field(allTags).Any()
	if i.change.Leaves() || i.change.Unknown.All() || !unknown && (!b.Preview || rawjson.Get(i.After, allTags) == nil) {
		return
	}
	own, ownKnown := b.tagsOf(i)
	all, known := b.defaultTagsOf(i.Provider)
	if i.module != nil && i.block.declared.Attribute(allTags) != nil || i.block.expressions[allTags] != nil {
		known = false // the author set it
	}
	if !known || !ownKnown {
		setTags(i.Resource, allTags, nil)
		return
	}
	maps.Copy(all, own)
	maps.DeleteFunc(all, func(key string, _ tag) bool { return ignoresTag(i.Provider, key) })
	setTags(i.Resource, allTags, all)
	// The stand-in knows nothing of default tags, so it takes a change to them for none.
	if was := rawjson.Get(i.Before, allTags); i.Action == result.NoOp && was != nil && !bytes.Equal(was, rawjson.Get(i.After, allTags)) {
		i.Action = result.Update
	}
}

// tagsOf returns a resource's own tags. Where the provider has made them
// unknown as a whole, it restores what the configuration knows.
func (b *builder) tagsOf(i *instance) (tags tagMap, known bool) {
	if tags, known = readTags(rawjson.Get(i.After, "tags"), ownTags, i.Unknown, i.AfterSensitive); known {
		return tags, true
	}
	if i.Action == result.Update && i.block.ignoresChanges() {
		return nil, false // the plan may keep tags that the configuration lacks
	}
	wrote, isValue := b.written(i).field("tags", planned{}).(writtenValue)
	if v, _ := wrote.Unmark(); !isValue || !eval.Iterable(v) || !eval.Keyed(v) {
		return nil, false
	}
	values.CollectSecrets(b.Secrets, "", wrote.Value)
	encoded := values.Encode(wrote.Value)
	if tags, known = readTags(encoded.Object, nil, encoded.Unknown, encoded.Sensitive); known {
		setTags(i.Resource, "tags", tags)
	}
	return tags, known
}

func (b *builder) defaultTagsOf(provider *result.Provider) (tags tagMap, known bool) {
	if provider == nil || b.addsHiddenTags(provider) || slices.ContainsFunc(provider.Unknown, func(path result.Path) bool {
		return startsWith(path, result.Path{"ignore_tags"})
	}) {
		return nil, false
	}
	return readTags(rawjson.Get(onlyBlock(provider.Config, "default_tags"), "tags"), defaultTags, provider.Unknown, provider.Sensitive)
}

// addsHiddenTags looks for a sign that the provider has default tags that we
// cannot see: from its environment, or from a dynamic block in a saved plan.
func (b *builder) addsHiddenTags(provider *result.Provider) bool {
	hidden, asked := b.hiddenTags[provider]
	if asked || b.Preview {
		return hidden
	}
	defaults, _ := readTags(rawjson.Get(onlyBlock(provider.Config, "default_tags"), "tags"), defaultTags, provider.Unknown, nil)
	for _, i := range b.instances {
		if i.Provider != provider || i.Action != result.Create {
			continue
		}
		if all := rawjson.Get(i.change.After, allTags); all != nil {
			for key := range rawjson.Members(all) {
				_, isDefault := defaults[string(key)]
				hidden = hidden || !isDefault && rawjson.Get(i.change.After, "tags", string(key)) == nil
			}
			break
		}
	}
	b.hiddenTags[provider] = hidden
	return hidden
}

// onlyBlock returns a provider's nested block, which JSON syntax may write without its list.
func onlyBlock(config result.Object, blockType string) []byte {
	v := rawjson.Get(config, blockType)
	if blocks := rawjson.List(v); len(blocks) > 0 {
		return blocks[0]
	}
	return v
}

func ignoresTag(provider *result.Provider, key string) bool {
	ignored := onlyBlock(provider.Config, "ignore_tags")
	for exact := range rawjson.Strings(rawjson.Get(ignored, "keys")) {
		if key == string(exact) {
			return true
		}
	}
	for prefix := range rawjson.Strings(rawjson.Get(ignored, "key_prefixes")) {
		if strings.HasPrefix(key, string(prefix)) {
			return true
		}
	}
	return false
}

// readTags reads the map that lies at a path. It is known if its keys are.
func readTags(object []byte, at result.Path, unknown, sensitive []result.Path) (tags tagMap, known bool) {
	tags = tagMap{}
	for key, value := range rawjson.Members(object) {
		if !rawjson.IsString(value) {
			value = rawjson.Quote(string(value)) // as Terraform converts a number
		}
		path := append(slices.Clip(at), string(key))
		tags[string(key)] = tag{value, slices.ContainsFunc(sensitive, func(marked result.Path) bool { return startsWith(path, marked) })}
	}
	for _, path := range unknown {
		if len(path) == len(at)+1 && startsWith(path, at) {
			if key, ok := path[len(at)].(string); ok {
				tags[key] = tag{}
				continue
			}
		}
		if len(at) == 0 || len(path) == 0 || path[0] == at[0] {
			return nil, false
		}
	}
	return tags, true
}

// setTags replaces a tag map of the resource. A nil one is unknown as a whole.
func setTags(r *result.Resource, name string, tags tagMap) {
	r.Unknown = slices.DeleteFunc(r.Unknown, func(path result.Path) bool { return startsWith(path, result.Path{name}) })
	after := rawjson.Split(r.After)
	if after[name] = nil; tags == nil {
		r.After, r.Unknown = after.Join(), append(r.Unknown, result.Path{name})
		return
	}
	object := rawjson.Object{}
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		if object[key] = tags[key].text; object[key] == nil {
			r.Unknown = append(r.Unknown, result.Path{name, key})
		} else if tags[key].sensitive {
			r.AfterSensitive = append(r.AfterSensitive, result.Path{name, key})
		}
	}
	after[name] = object.Join()
	r.After = after.Join()
}

func startsWith(path, prefix result.Path) bool {
	return len(prefix) <= len(path) && slices.Equal(path[:len(prefix)], prefix)
}
