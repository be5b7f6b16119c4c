package changes

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/attrpath"
)

// mask flags parts of a value. Nil flags none. A mask is never changed once it is made, so many resources can share one.
type mask struct {
	all    bool
	fields map[string]*mask
	items  map[int]*mask
}

var whole = &mask{all: true}

func (m *mask) isAll() bool { return m != nil && m.all }

func (m *mask) field(name []byte) *mask {
	if m == nil || m.all {
		return m
	}
	return m.fields[string(name)]
}

func (m *mask) item(index int) *mask {
	if m == nil || m.all {
		return m
	}
	return m.items[index]
}

// named has the attributes with a flagged part.
func (m *mask) named() map[string]*mask {
	if m == nil {
		return nil
	}
	return m.fields
}

func (m *mask) names() []string { return slices.Sorted(maps.Keys(m.named())) }

// maskOf flags the paths.
func maskOf(paths []result.Path) *mask {
	if len(paths) == 0 {
		return nil
	}
	root := &mask{}
	for _, path := range paths {
		m := root
		for _, step := range path {
			if m.all {
				break
			} else if index, isIndex := step.(int); isIndex {
				m = child(&m.items, index)
			} else {
				name, _ := step.(string)
				m = child(&m.fields, name)
			}
		}
		*m = mask{all: true}
	}
	return root
}

// child is for a mask that is still being made.
func child[K comparable](children *map[K]*mask, key K) *mask {
	if (*children)[key] == nil {
		put(children, key, &mask{})
	}
	return (*children)[key]
}

func put[K comparable](children *map[K]*mask, key K, m *mask) {
	if *children == nil {
		*children = map[K]*mask{}
	}
	(*children)[key] = m
}

// covers reports whether all that the other mask flags is flagged.
func (m *mask) covers(other *mask) bool {
	if other == nil || m.isAll() {
		return true
	}
	return m != nil && !other.all && coversEach(m.fields, other.fields) && coversEach(m.items, other.items)
}

func coversEach[K comparable](mine, others map[K]*mask) bool {
	for key, other := range others {
		if !mine[key].covers(other) {
			return false
		}
	}
	return true
}

// union is m itself if the other mask adds nothing.
func (m *mask) union(other *mask) *mask {
	switch {
	case m.covers(other):
		return m
	case m == nil || other.all:
		return other
	}
	return &mask{fields: unionOfEach(m.fields, other.fields), items: unionOfEach(m.items, other.items)}
}

func unionOfEach[K comparable](mine, others map[K]*mask) map[K]*mask {
	joined := maps.Clone(mine)
	for key, other := range others {
		put(&joined, key, mine[key].union(other))
	}
	return joined
}

// appendPaths lists, in order, the flagged parts of the value at a path.
func (m *mask) appendPaths(paths []string, at string) []string {
	if m == nil {
		return paths
	} else if m.all {
		return append(paths, at)
	}
	for _, name := range m.names() {
		paths = m.fields[name].appendPaths(paths, attrpath.Field(at, name))
	}
	for _, index := range slices.Sorted(maps.Keys(m.items)) {
		paths = m.items[index].appendPaths(paths, attrpath.Item(at, index))
	}
	return paths
}

// masks makes each mask once, as the resources of one type mostly have the same. Its zero value is ready.
type masks struct {
	byList map[listID]*mask
	byText map[string]*mask
	alike  map[string]*mask
	unions map[[2]*mask]*mask
	text   []byte
}

type listID struct {
	first  *result.Path
	length int
}

// ofShared is of, for a list that many resources share.
func (known *masks) ofShared(paths []result.Path) *mask {
	if len(paths) == 0 {
		return nil
	}
	id := listID{&paths[0], len(paths)}
	if known.byList[id] == nil {
		put(&known.byList, id, known.of(paths))
	}
	return known.byList[id]
}

func (known *masks) of(paths []result.Path) *mask {
	text := known.text[:0]
	for _, path := range paths {
		for _, step := range path {
			if name, isName := step.(string); isName {
				text = append(append(strconv.AppendInt(text, int64(len(name)), 10), ':'), name...)
			} else if index, isIndex := step.(int); isIndex {
				text = append(strconv.AppendInt(text, int64(index), 10), ']')
			}
		}
		text = append(text, ';')
	}
	if known.text = text; len(paths) > 0 && known.byText[string(text)] == nil {
		put(&known.byText, string(text), maskOf(paths))
	}
	return known.byText[string(text)]
}

// like returns the first mask that flagged the same parts.
func (known *masks) like(m *mask) *mask {
	if m == nil {
		return nil
	}
	text := strings.Join(m.appendPaths(nil, ""), "\n")
	if known.alike[text] == nil {
		put(&known.alike, text, m)
	}
	return known.alike[text]
}

func (known *masks) union(a, b *mask) *mask {
	if a == nil || b == nil || a == b {
		return cmp.Or(a, b)
	}
	pair := [2]*mask{a, b}
	if known.unions[pair] == nil {
		put(&known.unions, pair, a.union(b))
	}
	return known.unions[pair]
}
