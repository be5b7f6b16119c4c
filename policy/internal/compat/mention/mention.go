// Package mention finds the resources that a policy's message names.
package mention

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
)

const stepPattern = `[\pL\pN_-]+(?:\[(?:"(?:[^"\\]|\\.)*"|\d+|\*)\])?`

var (
	step   = regexp.MustCompile(stepPattern)
	dotted = regexp.MustCompile(stepPattern + `(?:\.` + stepPattern + `)+`)
)

// Mention is a resource instance, or a resource block, that a text names.
type Mention struct {
	Address string
	// Attribute is what follows the address, as in aws_ebs_volume.data.encrypted.
	Attribute string
	// Resources are the instances, and their deposed objects. There is at least one.
	Resources []*result.Resource
}

// Finder looks for the resources of one unit. It is not safe for concurrent use.
type Finder struct {
	exact map[string][]*result.Resource
	loose func() map[string][]*result.Resource
	// nested holds the resources that have a module or a key, and endings what has been made of each list.
	nested  func() map[namesake][]*result.Resource
	endings map[namesake]map[string][]Mention
}

// NewFinder indexes a unit's resources.
func NewFinder(resources []*result.Resource) *Finder {
	f := &Finder{exact: make(map[string][]*result.Resource, len(resources))}
	for _, r := range resources {
		if r.Deposed == "" {
			f.exact[r.Address] = slices.Insert(f.exact[r.Address], 0, r)
		} else {
			f.exact[r.Address] = append(f.exact[r.Address], r)
		}
	}
	f.loose = sync.OnceValue(func() map[string][]*result.Resource { return looseNames(resources) })
	f.nested = sync.OnceValue(func() map[namesake][]*result.Resource { return nested(resources) })
	f.endings = map[namesake]map[string][]Mention{}
	return f
}

// looseNames holds the names that policies take from the configuration, which
// has no keys, or build from a type and a name. One that fits two blocks is left out.
func looseNames(resources []*result.Resource) map[string][]*result.Resource {
	names, blocks := map[string][]*result.Resource{}, map[string]string{}
	for _, r := range resources {
		block, short := address.StripKeys(r.Address), r.Type+"."+r.Name
		spellings := []string{block, address.Join(r.Module, short), short}
		for _, name := range slices.Compact(spellings) {
			if first, seen := blocks[name]; seen && first != block {
				blocks[name] = ""
				delete(names, name)
				continue
			}
			blocks[name] = block
			names[name] = append(names[name], r)
		}
	}
	return names
}

// namesake is what a shortened address keeps of the whole: its type and name, and one step with a key if it has any.
type namesake struct {
	resourceType, name string
	keyed              address.Step
}

func namesakesOf(path address.Address) []namesake {
	all := []namesake{{resourceType: path.Last().Type, name: path.Last().Name}}
	for i, step := range path {
		if step.Key != (address.Key{}) && !slices.Contains(path[:i], step) {
			all = append(all, namesake{all[0].resourceType, all[0].name, step})
		}
	}
	return all
}

func nested(resources []*result.Resource) map[namesake][]*result.Resource {
	lists := map[namesake][]*result.Resource{}
	for _, r := range resources {
		if r.Module == "" && !strings.HasSuffix(r.Address, "]") {
			continue
		}
		path, _ := address.Parse(r.Address)
		for _, key := range namesakesOf(path) {
			lists[key] = append(lists[key], r)
		}
	}
	return lists
}

// endingIn spells out the addresses of only those resources that could end in the name.
func (f *Finder) endingIn(name string) []Mention {
	path, err := address.Parse(name)
	if err != nil || len(path) == 0 {
		return nil
	}
	key := slices.MinFunc(namesakesOf(path), func(a, b namesake) int { return len(f.nested()[a]) - len(f.nested()[b]) })
	if f.endings[key] == nil {
		f.endings[key] = endings(f.nested()[key])
	}
	return f.endings[key][name]
}

// endings holds, for each way to shorten an address by leaving out modules or
// keys, the blocks that it fits.
func endings(resources []*result.Resource) map[string][]Mention {
	type place struct{ name, block string }
	names, places := map[string][]Mention{}, map[place]int{}
	for _, r := range resources {
		path, _ := address.Parse(r.Address)
		block := path.Static().String()
		for ; len(path) > 0; path = path[1:] {
			last := path[len(path)-1:]
			spellings := []string{
				path.String(), path.Static().String(),
				slices.Concat(path.Parent(), last.Static()).String(), slices.Concat(path.Parent().Static(), last).String(),
			}
			slices.Sort(spellings)
			for _, name := range slices.Compact(spellings) {
				if name == r.Address {
					continue
				}
				if i, seen := places[place{name, block}]; seen {
					names[name][i].Address, names[name][i].Resources = block, append(names[name][i].Resources, r)
				} else {
					places[place{name, block}] = len(names[name])
					names[name] = append(names[name], Mention{Address: r.Address, Resources: []*result.Resource{r}})
				}
			}
		}
	}
	return names
}

// Namesakes lists what the text may name beside what In finds, since policies
// often leave out the module.
func (f *Finder) Namesakes(text string) []Mention {
	var found []Mention
	for _, word := range dotted.FindAllString(text, -1) {
		named, _ := f.resolve(word)
		name := word
		if f.exact[word] == nil {
			name, _ = split(word)
		}
		for _, m := range f.endingIn(name) {
			if m.Address != named.Address {
				found = append(found, m)
			}
		}
	}
	return found
}

// split parts a word into the address that it may begin with, and the rest.
func split(word string) (name, attribute string) {
	steps := step.FindAllString(word, -1)
	end := 2
	for end < len(steps) && steps[end-2] == "module" {
		end += 2
	}
	if end > len(steps) {
		return "", ""
	}
	return strings.Join(steps[:end], "."), strings.Join(steps[end:], ".")
}

// In lists what the text names, in order.
func (f *Finder) In(text string) []Mention {
	var found []Mention
	for _, word := range dotted.FindAllString(text, -1) {
		if m, ok := f.resolve(word); ok {
			found = append(found, m)
		}
	}
	return found
}

func (f *Finder) resolve(word string) (Mention, bool) {
	if resources := f.exact[word]; resources != nil {
		return Mention{Address: word, Resources: resources}, true
	}
	var m Mention
	m.Address, m.Attribute = split(word)
	if m.Resources = f.exact[m.Address]; m.Resources != nil {
		return m, true
	}
	switch m.Resources = f.loose()[m.Address]; len(m.Resources) {
	case 0:
		return Mention{}, false
	case 1:
		m.Address = m.Resources[0].Address
	default:
		m.Address = address.StripKeys(m.Resources[0].Address)
	}
	return m, true
}
