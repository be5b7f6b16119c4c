package subjects

import (
	"bytes"
	"maps"
	"slices"

	"github.com/stackgate/stackgate/engine/internal/eval"
	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// maxLinks bounds the references in a unit, which can grow as the square of its
// resources. Past it, every list of referrers may be incomplete.
const maxLinks = 1_000_000

// identifying lists the attributes by whose value one resource names another.
// Only these are taken as proof: unrelated resources often share a name.
var identifying = []string{"id", "arn", "self_link", "bucket"}

// linker fills in the referrers of a unit's resources.
type linker struct {
	*builder
	byChange map[*planjson.Change]*instance
	links    int
	// named maps a known identifier to the resources that stay and have it.
	named map[string][]*instance
	// doubted holds the module instances in which a value that is not known yet could not be followed.
	doubted map[string]bool
}

func (b *builder) linkReferrers() {
	l := &linker{builder: b, byChange: make(map[*planjson.Change]*instance, len(b.instances)), doubted: map[string]bool{}}
	for _, i := range b.instances {
		l.byChange[i.change] = i
	}
	blind := false
	for _, i := range b.instances {
		if i.change.Leaves() || l.links > maxLinks {
			continue
		}
		arguments := map[string]eval.Sources{}
		if i.module != nil {
			arguments = i.frame().Arguments(i.block.declared.Block)
		} else {
			for name, found := range b.summaries.arguments(i) {
				arguments[name] = l.byValue(i, name, found)
			}
			blind = blind || i.block.summary == nil
		}
		for _, name := range slices.Sorted(maps.Keys(arguments)) {
			l.link(i, name, arguments[name])
		}
	}
	for _, i := range b.instances {
		i.ReferrersUnknown = i.ReferrersUnknown || blind || l.links > maxLinks || l.inDoubt(i)
	}
}

// inDoubt reports whether an unknown value that was not followed may come from a resource.
func (l *linker) inDoubt(i *instance) bool {
	if len(l.doubted) == 0 || !i.change.Unknown.Any() {
		return false
	}
	for depth := 1; depth < len(i.path); depth++ {
		everyInstance := slices.Concat(i.path[:depth-1], i.path[depth-1:depth].Static())
		if l.doubted[i.path[:depth].String()] || l.doubted[everyInstance.String()] {
			return true
		}
	}
	return l.doubted[""]
}

func (l *linker) link(from *instance, attribute string, sources eval.Sources) {
	l.links += len(sources.Sure) + len(sources.Maybe)
	linked := map[*instance]bool{from: true, nil: true}
	add := func(to *instance) {
		if !linked[to] {
			linked[to], to.Referrers = true, append(to.Referrers, referrer(from.Resource, attribute))
		}
	}
	for _, c := range sources.Sure {
		add(l.byChange[c])
	}
	if len(sources.Maybe) == 0 {
		return
	}
	value, pending := rawjson.Get(from.After, attribute), isPending(from, attribute)
	for _, c := range sources.Maybe {
		switch to := l.byChange[c]; {
		case linked[to]:
		case holdsIdentifier(value, to.After):
			add(to)
		case pending || mentions(value, to.After):
			to.ReferrersUnknown = true
		}
	}
}

func referrer(from *result.Resource, attribute string) result.Referrer {
	return result.Referrer{Address: from.Address, Type: from.Type, Attribute: attribute, After: from.After, Of: from}
}

// byValue adds candidates for an argument whose expression could not be followed.
func (l *linker) byValue(from *instance, attribute string, found lead) eval.Sources {
	if len(found.lostIn) == 0 {
		return found.Sources
	}
	if l.named == nil {
		l.named = indexByIdentifier(l.instances, func(i *instance) []byte { return i.After })
	}
	for text := range rawjson.Strings(rawjson.Get(from.After, attribute)) {
		for _, to := range l.named[string(text)] {
			found.Maybe = append(found.Maybe, to.change)
		}
	}
	for _, module := range found.lostIn {
		if isPending(from, attribute) {
			l.doubted[module] = true
		}
	}
	return found.Sources
}

func isPending(i *instance, attribute string) bool {
	return slices.ContainsFunc(i.Unknown, func(path result.Path) bool { return len(path) == 0 || path[0] == attribute })
}

// identifiers returns the values that name an object, with or without its plain name.
func identifiers(object []byte, withName bool) [][]byte {
	var found [][]byte
	for name, value := range rawjson.Members(object) {
		if slices.Contains(identifying, string(name)) || withName && string(name) == "name" {
			if text := rawjson.Text(value); len(text) > 0 {
				found = append(found, text)
			}
		}
	}
	return found
}

// maxNamesakes is the most resources that a value can name and still identify them.
const maxNamesakes = 32

func indexByIdentifier(instances []*instance, object func(*instance) []byte) map[string][]*instance {
	named := map[string][]*instance{}
	for _, i := range instances {
		for _, text := range identifiers(object(i), true) {
			if list := named[string(text)]; len(list) == 0 || list[len(list)-1] != i {
				named[string(text)] = append(list, i)
			}
		}
	}
	maps.DeleteFunc(named, func(_ string, list []*instance) bool { return len(list) > maxNamesakes })
	return named
}

// holdsIdentifier reports whether a string in the value is the object's identifier.
func holdsIdentifier(value, object []byte) bool {
	return anyString(value, identifiers(object, false), bytes.Equal)
}

// mentions reports whether a string in the value has the object's identifier or name in it.
func mentions(value, object []byte) bool {
	return anyString(value, identifiers(object, true), bytes.Contains)
}

func anyString(value []byte, wanted [][]byte, fits func(text, wanted []byte) bool) bool {
	for text := range rawjson.Strings(value) {
		if slices.ContainsFunc(wanted, func(one []byte) bool { return fits(text, one) }) {
			return true
		}
	}
	return false
}
