package defaults

import (
	"crypto/sha256"
	"sync"

	"github.com/stackgate/stackgate/engine/internal/plugin"
)

// maxUnused is how many of a type's answers the cache keeps beyond those that the last writer used.
const maxUnused = 2000

// Cache keeps an entry for each resource type of one build of a provider, between runs.
type Cache interface {
	// Read returns nil if there is no such entry.
	Read(resourceType string) []byte
	Write(resourceType string, entry []byte)
}

// key is the digest of a question.
type key [sha256.Size]byte

// An entry repeats one field, the most recently used first: a key followed by its answer.
const entryAnswer plugin.Field = 1

// answers holds a provider's answers by resource type.
type answers struct {
	cache Cache
	mu    sync.Mutex
	types map[string]*typeAnswers
}

type typeAnswers struct {
	byKey map[key][]byte
	// used holds the keys that this run has met, and whether the cache may have them.
	used    map[key]bool
	changed bool
}

func newAnswers(cache Cache) *answers {
	return &answers{cache: cache, types: map[string]*typeAnswers{}}
}

func (a *answers) of(resourceType string) *typeAnswers {
	if a.types[resourceType] == nil {
		t := &typeAnswers{byKey: map[key][]byte{}, used: map[key]bool{}}
		a.stored(resourceType, func(k key, answer []byte) { t.byKey[k] = answer })
		a.types[resourceType] = t
	}
	return a.types[resourceType]
}

func (a *answers) stored(resourceType string, each func(key, []byte)) {
	for record := range plugin.Message(a.cache.Read(resourceType)).All(entryAnswer) {
		if len(record) >= len(key{}) {
			each(key(record), record[len(key{}):])
		}
	}
}

func (a *answers) get(resourceType string, k key) ([]byte, bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	t := a.of(resourceType)
	answer, ok := t.byKey[k]
	if _, met := t.used[k]; ok && !met {
		t.used[k] = true
	}
	return answer, ok
}

func (a *answers) put(resourceType string, k key, answer []byte, lasting bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	t := a.of(resourceType)
	t.byKey[k], t.used[k], t.changed = answer, lasting, t.changed || lasting
}

// save reads each entry again, for what other runs have added meanwhile.
func (a *answers) save() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for resourceType, t := range a.types {
		if !t.changed {
			continue
		}
		var entry plugin.Message
		for k, lasting := range t.used {
			if lasting {
				entry = entry.With(entryAnswer, append(k[:], t.byKey[k]...))
			}
		}
		unused := 0
		a.stored(resourceType, func(k key, answer []byte) {
			if !t.used[k] && unused < maxUnused {
				entry, unused = entry.With(entryAnswer, append(k[:], answer...)), unused+1
			}
		})
		a.cache.Write(resourceType, entry)
		t.changed = false
	}
}
