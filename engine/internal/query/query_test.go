package query

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/testenv"
)

func load(t *testing.T, lists string) *config.Module {
	t.Helper()
	loader := &config.Loader{WorkDir: testenv.Dir(t, "-- a.tfquery.hcl --\n"+lists)}
	root, _ := loader.Module(loader.WorkDir)
	module, diags := loader.Query(root)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	return module
}

func found(list, id, object string) string {
	return fmt.Sprintf(`{"list_resource_found": {"address": %q, "identity": {"id": %q, "zone": null}, "resource_object": %s}}`, list, id, object)
}

func complete(list string, total int) string {
	return fmt.Sprintf(`{"list_complete": {"address": %q, "total": %d}}`, list, total)
}

func read(t *testing.T, lines ...string) *Log {
	t.Helper()
	var log Log
	for _, line := range lines {
		if err := log.Add([]byte(line)); err != nil {
			t.Fatal(err)
		}
	}
	return &log
}

func changes(t *testing.T, log *Log, schema *tfjson.SchemaBlock) []*tfjson.ResourceChange {
	t.Helper()
	document, err := log.Plan(load(t, `list "x_y" "a" {}`), func(string, string) *tfjson.Schema { return &tfjson.Schema{Block: schema} })
	var plan tfjson.Plan
	if err != nil || json.Unmarshal(document, &plan) != nil {
		t.Fatalf("%s: %v", document, err)
	}
	return plan.ResourceChanges
}

func TestAddressesAreDistinctWhateverTheOrder(t *testing.T) {
	lines := []string{found(`list.x_y.a["k"]`, "1", `{"n": 1}`), found(`list.x_y.a["k"]`, "1", `{"n": 2}`), found(`list.x_y.a["k"]`, "1#2", "{}")}
	for _, key := range []string{"a-b", "a_b", "a.b", "a/b", "a:id=1", `"`} {
		lines = append(lines, found("list.x_y.a"+address.StringKey(key).String(), "1", "{}"))
	}
	forwards := changes(t, read(t, lines...), &tfjson.SchemaBlock{})
	slices.Reverse(lines)
	if diff := cmp.Diff(forwards, changes(t, read(t, lines...), &tfjson.SchemaBlock{})); diff != "" {
		t.Error(diff)
	}
	distinct := map[string]bool{}
	for _, change := range forwards {
		distinct[change.Address] = true
	}
	if len(distinct) != len(lines) || !distinct[`x_y.a["a-b:id=1"]`] {
		t.Errorf("got %v", distinct)
	}
}

func TestSensitiveValuesComeFromTheSchema(t *testing.T) {
	inner := map[string]*tfjson.SchemaAttribute{"key": {Sensitive: true}, "plain": {}}
	schema := &tfjson.SchemaBlock{
		Attributes: map[string]*tfjson.SchemaAttribute{
			"top": {Sensitive: true}, "unset": {Sensitive: true},
			"byName": {AttributeNestedType: &tfjson.SchemaNestedAttributeType{Attributes: inner, NestingMode: tfjson.SchemaNestingModeMap}},
		},
		NestedBlocks: map[string]*tfjson.SchemaBlockType{"many": {Block: &tfjson.SchemaBlock{Attributes: inner}}},
	}
	log := read(t, found("list.x_y.a", "1", `{"top": "s", "unset": null, "byName": {"n": {"key": "s"}}, "many": [{"plain": 1}, {"key": "s"}]}`))
	got, _ := json.Marshal(changes(t, log, schema)[0].Change.AfterSensitive)
	if want := `{"byName":{"n":{"key":true}},"many":[{},{"key":true}],"top":true}`; string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestCheck(t *testing.T) {
	const list, include = "list.x_y.a", "include_resource = true\n"
	one := found(list, "1", "{}")
	for _, test := range []struct {
		body  string
		lines []string
		want  string
	}{
		{include, []string{one, complete(list, 1)}, ""},
		{include, []string{complete(list, 0)}, ""},
		{"", []string{complete(list, 0)}, "List cannot be judged"},
		{"count = 0", nil, ""},
		{include, nil, "List did not run"},
		{include, []string{one}, "List did not finish"},
		{include, []string{one, complete(list, 2)}, "List did not finish"},
		{include, append(slices.Repeat([]string{one}, DefaultLimit), complete(list, DefaultLimit)), "List reached its limit"},
		{include + "limit = data.a.b.c", []string{one, complete(list, 1)}, "List may be cut off"},
		{include, []string{found(list, "1", "null"), complete(list, 1)}, "List cannot be judged"},
	} {
		var got []string
		module := load(t, "list \"x_y\" \"a\" {\n"+test.body+"\n}")
		for _, d := range read(t, test.lines...).Check(module, func(*config.Resource, address.Key) (int, bool) { return 0, false }) {
			got = append(got, d.Summary)
		}
		if strings.Join(got, ", ") != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
	if err := new(Log).Add([]byte(one[:40])); err == nil {
		t.Error("half a line was accepted")
	}
}
