package policy_test

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/policy"
)

var update = flag.Bool("update", false, "write the files in schemas/")

// TestSchemas has a policy of each kind check its own input, with every optional field set.
func TestSchemas(t *testing.T) {
	context := &result.Context{PullRequest: &result.PullRequest{Labels: []string{"a"}}}
	p := provider(`{"a": [1]}`)
	p.Alias, p.Key, p.Version, p.Literal, p.Context = "a", "k", "1.0.0", []result.Path{{"a", 0}}, context
	r := resource("t.a", `{}`)
	r.Index, r.Before, r.Provider, r.Context = []byte("0"), r.After, p, context
	r.Referrers = []result.Referrer{{After: r.After}}
	r.Provisioners, r.Secrets = []result.Provisioner{{When: "create"}}, []result.WrittenSecret{{}}
	d := deployment(r)
	d.Backend = &result.Backend{Config: r.After}
	d.Units[0].DataSources = []*result.DataSource{{Config: r.After, Unknown: r.Unknown}}
	d.Providers, d.Modules = []*result.Provider{p}, []*result.Module{{Version: "1", Context: context}}

	for _, kind := range []policy.Kind{policy.Resource, policy.Provider, policy.Module, policy.Deployment} {
		schema, err := policy.InputSchema(kind)
		if err != nil {
			t.Fatal(err)
		}
		code := fmt.Sprintf("deny contains json.marshal(json.match_schema(input, %q))", schema)
		if got := evaluate(t, load(t, one(string(kind), code).options(t)), d)[0].Message; got != "[true,[]]" {
			t.Errorf("%s: %s", kind, got)
		}
		path := fmt.Sprintf("../schemas/%s.json", kind)
		if *update {
			err = os.WriteFile(path, schema, 0o600)
		}
		if saved, _ := os.ReadFile(path); err != nil || !bytes.Equal(saved, schema) {
			t.Errorf("%s is out of date; run this test with -update (%v)", path, err)
		}
	}
	if _, err := policy.InputSchema("resources"); err == nil {
		t.Error("a misspelt kind has a schema")
	}
}
