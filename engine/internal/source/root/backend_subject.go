package root

import (
	"maps"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/eval"
	"github.com/stackgate/stackgate/engine/internal/source"
	"github.com/stackgate/stackgate/engine/internal/subjects"
	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/funcs"
)

// Backend is what policies see of a root's backend or cloud block. It is nil if there is none.
func Backend(t *source.Target, openTofu bool, unit subjects.Unit) *result.Backend {
	if unit.Tree == nil || unit.Tree.Backend == nil {
		return nil
	}
	settings, whole := backendSettings(t, openTofu, unit)
	all := cty.ObjectVal(settings)
	values.CollectSecrets(t.Secrets, "", all)
	encoded := values.Encode(all)
	if !whole {
		encoded.Unknown = []result.Path{{}}
	}
	return &result.Backend{Type: unit.Tree.Backend.Type, Config: encoded.Object, Unknown: encoded.Unknown, Sensitive: encoded.Sensitive}
}

// backendSettings evaluates the backend's block and the target's backend_config.
// They are not whole if one of its files cannot be read.
func backendSettings(t *source.Target, openTofu bool, unit subjects.Unit) (settings map[string]cty.Value, whole bool) {
	// OpenTofu lets a backend use variables and locals.
	frame := eval.New(eval.Unit{
		Tree: unit.Tree, Variables: unit.Variables, Workspace: unit.Workspace,
		Functions: funcs.Options{BaseDir: unit.BaseDir, Root: unit.Repository},
	}).Frame()
	settings, whole = map[string]cty.Value{}, true
	add := func(block *config.Block) {
		body, _ := frame.Body(block, nil) // what fails is unknown
		maps.Copy(settings, body.Value().AsValueMap())
	}
	if unit.Tree.Backend != nil {
		add(unit.Tree.Backend.Block)
	}
	for _, entry := range t.BackendConfig {
		if name, text, isValue := strings.Cut(entry, "="); isValue {
			settings[name] = values.MarkCredentials(name, cty.StringVal(text))
		} else if file, diags := t.Loader(openTofu).ReadBlock(t.Path(entry)); diags.HasErrors() {
			whole = false
		} else {
			add(file)
		}
	}
	for name, v := range settings {
		switch {
		case v.RawEquals(cty.StringVal("true")), v.RawEquals(cty.StringVal("false")):
			// Terraform converts by the backend's schema, which it shows to no one.
			settings[name] = cty.BoolVal(v.AsString() == "true")
		case backendSecrets[name]:
			settings[name] = v.Mark(funcs.Sensitive)
		}
	}
	return settings, whole
}

// backendSecrets are the backends' secret settings that are not named like credentials.
var backendSecrets = map[string]bool{"sse_customer_key": true, "encryption_key": true, "conn_str": true, "http_auth": true, "key_material": true}
