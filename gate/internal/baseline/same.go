package baseline

import (
	"bytes"
	"path/filepath"
	"slices"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// sameness tells whether what is known of a subject is the same in both checkouts.
type sameness struct {
	// headTop and baseTop are the checkouts' paths as abspath and path.cwd put them in JSON text.
	headTop, baseTop []byte
	// ignored lists the attributes whose known values may differ.
	ignored []string
}

func newSameness(head, base Side) *sameness {
	inJSON := func(path string) []byte { return bytes.Trim(rawjson.Quote(filepath.ToSlash(path)), `"`) }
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

// sameConfig leaves out the version, which moves no resource anywhere.
func (s *sameness) sameConfig(p, old *result.Provider) bool {
	return p.Source == old.Source && s.sameObject(p.Config, old.Config) && samePaths(p.Unknown, old.Unknown)
}

// sameValues includes the sensitive marks, since Terraform updates a resource for those alone.
func (s *sameness) sameValues(r, old *result.Resource) bool {
	return r.Type == old.Type && s.sameObject(s.compared(r.After), s.compared(old.After)) &&
		samePaths(r.Unknown, old.Unknown) && samePaths(r.AfterSensitive, old.AfterSensitive)
}
