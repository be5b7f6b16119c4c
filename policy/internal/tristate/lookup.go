package tristate

import (
	"iter"
	"slices"
)

// lookup returns what may be at the key, of which one at most is really there.
// An entry without doubt comes alone.
func (v Value) lookup(key Value) []entry {
	switch {
	case v.isKnown() && key.isKnown():
		if found := v.term.Get(key.term); found != nil {
			return []entry{{value: Known(found)}}
		}
		return nil
	case v.isChoice():
		return v.lookupInEach(func(choice Value) []entry { return choice.lookup(key) })
	case v.kind() == anyKind:
		return []entry{{value: v, doubt: doubt{maybe: v.why}}}
	case key.isChoice():
		return key.lookupInEach(v.lookup)
	case !v.isKnown() && !key.isKnown() && key.indexOf != nil && len(v.entries) > 0 && key.array == &v.entries[0]:
		return []entry{{value: key.indexOf.value}}
	}
	found := v.search(key)
	if v.kind() == arrayKind && len(found) > 0 && !found[0].sure() && v.hasIndex(key) {
		var values []Value
		var w *why
		for _, e := range found {
			values, w = append(values, e.value), join(w, e.maybe)
		}
		return []entry{{value: either(values, w)}}
	}
	return found
}

// hasIndex reports whether an array surely has some element there.
func (v Value) hasIndex(key Value) bool {
	if !key.isKnown() || key.kind() != numberKind {
		return false
	}
	i, _ := key.bounds()
	length, _ := v.size().bounds()
	return i >= 0 && i < length && i == float64(int(i))
}

// lookupInEach merges what is found for each of a choice's values.
func (v Value) lookupInEach(find func(Value) []entry) []entry {
	cases := make([][]option, len(v.choices))
	for i, choice := range v.choices {
		for _, e := range find(choice) {
			cases[i] = append(cases[i], option{e.value, e.maybe})
		}
	}
	for _, o := range oneOf(cases, v.chooser) {
		return []entry{{value: o.value, doubt: doubt{maybe: o.maybe}}}
	}
	return nil
}

// search compares the key with those of the entries. Past a limit it gives one entry that stands for all.
func (v Value) search(key Value) (found []entry) {
	limit, value := maxCompared, key
	if v.kind() == setKind {
		limit = maxScanned
	}
	for e, tooMany := range v.candidates(key) {
		if tooMany || len(found) > limit {
			w := reasons(v, key)
			if v.kind() != setKind {
				value = unknown(anyKind, w)
			}
			return []entry{{value: value, doubt: doubt{maybe: w}}}
		}
		if same := equal(e.key, key); same.possible {
			e.doubt = doubt{maybe: join(e.maybe, same.maybe)}
			if e.sure() {
				return []entry{e}
			}
			e.pending = e.pending && same == yes
			found = append(found, e)
		}
	}
	return found
}

// candidates yields at least the entries whose keys may equal key, or says that they are too many to go through.
func (v Value) candidates(key Value) iter.Seq2[entry, bool] {
	return func(yield func(entry, bool) bool) {
		if v.isKnown() {
			v.all(func(e entry) bool { return yield(e, false) })
			return
		}
		// Reading a field is left until it is the one that is asked for.
		each := func(i int, tooMany bool) bool {
			if v.entries[i].later != nil && equal(v.entries[i].key, key) == no {
				return !tooMany || yield(entry{}, true)
			}
			return yield(*v.entry(i), tooMany)
		}
		switch {
		case v.byKey == nil:
			for i := range v.entries {
				if !each(i, false) {
					return
				}
			}
		case key.isKnown() && len(v.loose) <= maxScanned:
			for _, i := range slices.Concat(v.byKey[key.term.Hash()], v.loose) {
				if !each(i, false) {
					return
				}
			}
		default:
			if v.keys == nil {
				v.keys = newIndex(len(v.entries), func(i int) Value { return v.entries[i].key })
			}
			v.keys.find(key, each)
		}
	}
}

func (v Value) has(key Value) truth {
	t := no
	for _, e := range v.lookup(key) {
		t = t.or(perhaps(e.maybe))
	}
	return t
}

func (v Value) holdsEntry(key, value Value) truth {
	t := no
	for _, e := range v.lookup(key) {
		t = t.or(perhaps(e.maybe).and(equal(e.value, value)))
	}
	return t
}

// member is the operator in.
func member(v, collection Value) truth {
	if collection.kind() == setKind {
		return collection.has(v)
	}
	t := no
	if collection.isKnown() || collection.byKey == nil {
		for e := range collection.all {
			// A value that is not known is never surely one that is.
			if t = t.or(perhaps(e.maybe).and(equal(e.value, v))); t == yes || t.possible && collection.isKnown() {
				break
			}
		}
		return t
	}
	if collection.values == nil {
		collection.values = newIndex(len(collection.entries), func(i int) Value { return collection.entry(i).value })
	}
	doubtful := 0
	collection.values.find(v, func(i int, tooMany bool) bool {
		e := collection.entry(i)
		same := perhaps(e.maybe).and(equal(e.value, v))
		if t = t.or(same); same.maybe != nil {
			doubtful++
		}
		if t != yes && (tooMany || doubtful > maxScanned) {
			t = perhaps(reasons(v, collection))
			return false
		}
		return t != yes
	})
	return t
}
