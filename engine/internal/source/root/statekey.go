package root

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"maps"
	"path/filepath"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/stackgate/stackgate/engine/internal/eval"
	"github.com/stackgate/stackgate/engine/internal/source"
	"github.com/stackgate/stackgate/engine/internal/subjects"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/funcs"
)

// StateKey digests a root's backend, its settings and the workspace. Only values
// count: not the checkout's path, the layout of a file, or where a setting is given.
func StateKey(t *source.Target, openTofu bool, unit subjects.Unit) string {
	// OpenTofu lets a backend use variables and locals.
	frame := eval.New(eval.Unit{
		Tree: unit.Tree, Variables: unit.Variables, Workspace: unit.Workspace,
		Functions: funcs.Options{BaseDir: unit.BaseDir, Root: unit.Repository},
	}).Frame()
	kind, settings := "local", map[string]cty.Value{}
	if backend := unit.Tree.Backend; backend != nil {
		kind, settings = backend.Type, blockValues(frame, backend.Block)
	}
	for _, entry := range t.BackendConfig {
		if name, value, isValue := strings.Cut(entry, "="); isValue {
			settings[name] = cty.StringVal(value)
			continue
		}
		file, diags := t.Loader(openTofu).ReadBlock(t.Path(entry))
		if diags.HasErrors() {
			settings[entry] = cty.DynamicVal
			continue
		}
		maps.Copy(settings, blockValues(frame, file))
	}
	all, _ := cty.ObjectVal(settings).UnmarkDeep()
	written, err := ctyjson.SimpleJSONValue{Value: all}.MarshalJSON()
	if err != nil {
		// A setting is not known, so this state cannot be shown to be any other.
		return source.StateKey(openTofu, rand.Text())
	}
	// abspath gives a path that differs between two checkouts of one commit.
	top, _ := json.Marshal(filepath.ToSlash(cmp.Or(t.Repository, t.WorkDir)))
	return source.StateKey(openTofu, kind, cmp.Or(unit.Workspace, defaultWorkspace), strings.ReplaceAll(string(written), string(top[:len(top)-1]), `"(checkout)`))
}

func blockValues(frame *eval.Frame, block *config.Block) map[string]cty.Value {
	found := map[string]cty.Value{}
	for name, attribute := range block.Attributes() {
		found[name] = frame.Value(attribute.Expr)
		// name=value can give only strings.
		if asString, err := convert.Convert(found[name], cty.String); err == nil {
			found[name] = asString
		}
	}
	for _, name := range block.BlockTypes() {
		var nested []cty.Value
		for _, inner := range block.Blocks(name) {
			nested = append(nested, cty.ObjectVal(blockValues(frame, inner)))
		}
		found[name] = cty.TupleVal(nested)
	}
	return found
}
