package baseline

import (
	"bytes"
	"path/filepath"
	"slices"

	"github.com/stackgate/stackgate/engine/result"
)

// sameness tells whether a subject is the same in both checkouts.
type sameness struct {
	// headTop and baseTop are the checkouts' paths as abspath and path.cwd put them in JSON text.
	headTop, baseTop []byte
}

func newSameness(head, base Side) *sameness {
	inJSON := func(path string) []byte { return bytes.Trim(encode(filepath.ToSlash(path)), `"`) }
	return &sameness{headTop: inJSON(head.Repository), baseTop: inJSON(base.Repository)}
}

// relocated puts the work tree's path in the place of the base's.
func (s *sameness) relocated(old result.Object) result.Object {
	if len(s.baseTop) == 0 || !bytes.Contains(old, s.baseTop) {
		return old
	}
	return bytes.ReplaceAll(old, s.baseTop, s.headTop)
}

func (s *sameness) sameObject(now, old result.Object) bool {
	return bytes.Equal(now, old) || bytes.Equal(now, s.relocated(old))
}

func samePaths(a, b []result.Path) bool {
	return slices.EqualFunc(a, b, slices.Equal[result.Path])
}

func (s *sameness) sameProvider(p, old *result.Provider) bool {
	return p.Source == old.Source && p.Version == old.Version && s.sameObject(p.Config, old.Config) &&
		samePaths(p.Unknown, old.Unknown) && samePaths(p.Literal, old.Literal)
}

// sameValues compares what is known of two resources.
func (s *sameness) sameValues(r, old *result.Resource) bool {
	return r.Type == old.Type && s.sameObject(r.After, old.After) && samePaths(r.Unknown, old.Unknown)
}
