package defaults_test

import (
	"strings"
	"testing"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/providers"
	"github.com/stackgate/stackgate/engine/internal/terraform"
	"github.com/stackgate/stackgate/internal/testenv"
	"github.com/stackgate/stackgate/internal/testprovider"
)

func TestProviderThatFails(t *testing.T) {
	env := testprovider.Env(t)
	binary, err := (&terraform.Finder{Name: testenv.Tool(t, "terraform"), Env: env}).Find(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	installer := providers.NewInstaller(env)
	defer installer.Close()
	installed, err := installer.Install(t.Context(), providers.Request{Binary: binary, Requirements: []providers.Requirement{{Source: testprovider.Source}}})
	if err != nil {
		t.Fatal(err)
	}
	probe := installed[testprovider.Source]
	expect := func(name, fault string, exists bool, want string) {
		t.Helper()
		values := map[string]cty.Value{}
		for attribute, ty := range probe.Schema.Type(probe.Schema.Resource("probe_thing").Block).AttributeTypes() {
			values[attribute] = cty.NullVal(ty)
		}
		values["name"], values["fault"] = cty.StringVal(name), cty.StringVal(fault)
		filled, err := probe.Defaults.Fill(t.Context(), "probe_thing", cty.ObjectVal(values), exists)
		got := filled.GetAttr("tier").GoString()
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}

	expect("not listed", "", false, "does not know how to run it")
	probe.Defaults.Allow(time.Minute)
	expect("first", "", false, "basic")
	expect("first", "", true, "NullVal")
	expect("crash", "crash", false, "it crashed")
	expect("restarted", "", false, "basic")
	probe.Defaults.Allow(200 * time.Millisecond)
	expect("hang", "hang", false, "in time")
	probe.Defaults.Allow(time.Minute)
	expect("restarted again", "", false, "basic")
	expect("last crash", "crash", false, "it crashed")
	expect("given up", "", false, "it crashed")
	expect("first", "", false, "basic")
}
