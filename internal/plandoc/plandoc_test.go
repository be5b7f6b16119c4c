package plandoc

import (
	"strings"
	"testing"

	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

func expect(t *testing.T, got []byte, want string) {
	t.Helper()
	if want = strings.Join(strings.Fields(want), ""); string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

var created = New([]Change{
	{Address: "module.m.x_y.a", Modules: []string{"module.m"}, Mode: "managed", Body: Create([]byte(`{"n":1}`), []byte(`{"n":true}`))},
	{Address: "data.x_y.b", Mode: "data", Body: []byte(`{"actions":["read"]}`)},
})

func removed(action string) string {
	return `[{"address":"module.m.x_y.a","change":{"actions":["` + action + `"],"after":null,"after_sensitive":false,"after_unknown":{},
		"before":{"n":1},"before_sensitive":{"n":true}},"mode":"managed","module_address":"module.m"}]`
}

func TestNew(t *testing.T) {
	expect(t, New(nil), `{"format_version":"1.2","planned_values":{"root_module":{}},"resource_changes":[]}`)
	expect(t, rawjson.Get(created, "planned_values", "root_module"),
		`{"child_modules":[{"address":"module.m","resources":[{"address":"module.m.x_y.a","mode":"managed","sensitive_values":{"n":true},"values":{"n":1}}]}]}`)
}

func TestRemovals(t *testing.T) {
	destroyed := Destruction(created)
	expect(t, rawjson.Get(destroyed, "resource_changes"), removed("delete"))
	expect(t, rawjson.Get(destroyed, "planned_values"), noResources)
	expect(t, rawjson.Get(destroyed, "prior_state", "values"), string(rawjson.Get(created, "planned_values")))
	expect(t, rawjson.Get(Destruction(destroyed), "resource_changes"), removed("delete"))
	for _, head := range [][]byte{nil, New(nil)} {
		expect(t, rawjson.Get(WithRemovals(head, created, map[string]string{"module.m.x_y.a": "forget"}), "resource_changes"), removed("forget"))
	}
}
