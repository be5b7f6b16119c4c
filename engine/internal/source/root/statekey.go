package root

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/stackgate/stackgate/engine/internal/source"
	"github.com/stackgate/stackgate/engine/internal/subjects"
)

// StateKey digests a root's backend, its settings and the workspace. Only values
// count: not the checkout's path, the layout of a file, or where a setting is given.
func StateKey(t *source.Target, openTofu bool, unit subjects.Unit) string {
	kind := "local"
	if backend := unit.Tree.Backend; backend != nil {
		kind = backend.Type
	}
	settings, whole := backendSettings(t, openTofu, unit)
	for name, v := range settings {
		// name=value can give only strings.
		if asString, err := convert.Convert(v, cty.String); err == nil {
			settings[name] = asString
		}
	}
	all, _ := cty.ObjectVal(settings).UnmarkDeep()
	written, err := ctyjson.SimpleJSONValue{Value: all}.MarshalJSON()
	if err != nil || !whole {
		// A setting is not known, so this state cannot be shown to be any other.
		return source.StateKey(openTofu, rand.Text())
	}
	// abspath gives a path that differs between two checkouts of one commit.
	top, _ := json.Marshal(filepath.ToSlash(cmp.Or(t.Repository, t.WorkDir)))
	return source.StateKey(openTofu, kind, cmp.Or(unit.Workspace, defaultWorkspace), strings.ReplaceAll(string(written), string(top[:len(top)-1]), `"(checkout)`))
}
