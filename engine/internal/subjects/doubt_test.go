package subjects

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/testenv"
)

func TestSizesThatAreNotKnown(t *testing.T) {
	t.Parallel()
	f := planFixture(t, "terraform", "sets")
	sizes := func(r *result.Resource) string { return dotted(r.MayShrink) + "|" + dotted(r.MayGrow) }
	want := map[string]string{
		"terraform_data.set": "input.ids|", "terraform_data.list": "|", "terraform_data.unknown_first": "|",
		"aws_db_subnet_group.two":          "|", // the older SDK makes all of it unknown
		`aws_security_group.ports["same"]`: "ingress|", `aws_security_group.ports["different"]`: "|",
		`aws_security_group.uncounted["alone"]`: "|", `aws_security_group.uncounted["beside"]`: "ingress|ingress",
	}
	b := f.withFiles()
	b.expect(sizes, want)
	b.expect(func(r *result.Resource) string { return dotted(r.Unknown) }, map[string]string{
		`aws_security_group.uncounted["alone"]`: "ingress", `aws_security_group.uncounted["beside"]`: "ingress.1",
	})
	b.expect(func(r *result.Resource) string { return dotted(r.Unknown) }, map[string]string{"aws_db_subnet_group.two": "subnet_ids"})

	want["terraform_data.list"], want[`aws_security_group.uncounted["alone"]`] = "input|", "ingress|ingress"
	f.withoutFiles().expect(sizes, want)

	for want, ty := range map[string]cty.Type{"ingress|": cty.Set(cty.EmptyObject), "|": cty.List(cty.EmptyObject)} {
		schema := func(_, _ string) cty.Type { return cty.Object(map[string]cty.Type{"ingress": ty}) }
		f.build(Unit{ResourceType: schema}).expect(sizes, map[string]string{`aws_security_group.ports["same"]`: want})
	}
}

func TestThePlanWinsOverItsFiles(t *testing.T) {
	onBothBinaries(t, "generated", func(f *fixture) {
		generated, _ := filepath.Glob(filepath.Join(f.dir, "generated*"))
		for _, path := range generated {
			_ = os.Remove(path)
		}
		b := f.build(Unit{Tree: f.tree("."), Saved: true})
		b.expect(func(r *result.Resource) string { return providerOf(r) + string(r.Provider.Config) }, map[string]string{
			"tls_private_key.default": `provider.tls{"proxy":[{"from_env":true}]}`, "tls_private_key.moved": `provider.tls.us{"proxy":[{"url":"http://planned.invalid"}]}`,
		})
		b.expect(referrers, map[string]string{"terraform_data.target": "overridden", "terraform_data.decoy": "", "terraform_data.gone": "user"})
		same(f.T, "module.gone", b.Modules[0].Address)
		same(f.T, result.Position{File: "main.tf", Line: 8}, b.resource("terraform_data.overridden").At.Locate("input"))

		edited := `module "m" { source = "./other" }`
		_ = os.Rename(filepath.Join(f.dir, "written"), filepath.Join(f.dir, "other"))
		_ = os.WriteFile(filepath.Join(f.dir, "main.tf"), []byte(edited), 0o600)
		same(f.T, "./written", f.build(Unit{Tree: f.tree("."), Saved: true}).Modules[1].Source)
	})
}

// sameAsSaved checks that files which did not change are not taken for stale.
func (f *fixture) sameAsSaved() {
	f.Helper()
	plan := f.parse()
	b := newBuilder(plan, Unit{Tree: f.tree("."), Saved: true, Context: &result.Context{}, Secrets: &result.Secrets{}})
	for _, c := range plan.Changes {
		if b.block(c.Path).stale {
			f.Errorf("%s is stale (all are: %t)", c.Address, b.stale)
		}
	}
	same(f.T, describeProviders(f.build(Unit{Tree: f.tree(".")})), describeProviders(f.build(Unit{Tree: f.tree("."), Saved: true})))
}

func TestSize(t *testing.T) {
	const inner = "\n-- m/main.tf --\nvariable \"n\" {}\nresource \"x_y\" \"a\" {\n  count = var.n\n}\n"
	call := func(repetition, n string) string {
		return fmt.Sprintf("module \"m\" {\nsource = \"./m\"\n%s\nn = %s\n}", repetition, n)
	}
	for root, want := range map[string]string{
		call("", "250000"):                              "250000",
		call("", `"250001"`):                            "m/main.tf:3",
		call("", "x_y.new.n"):                           "1",
		call("count = 0", "1e9"):                        "0",
		call("count = 1e9", "0"):                        "main.tf:3",
		call("count = 600", "500"):                      "m/main.tf:3",
		call("count = x_y.new.n", "1e9"):                "m/main.tf:3",
		call("for_each = {a = 2, b = 3}", "each.value"): "5",
		call("count = 250", "1000") + "\nresource \"x_y\" \"b\" {\nfor_each = toset([\"a\"])\n}":                      "m/main.tf:3",
		"resource \"x_y\" \"b\" {\nfor_each = {for p in setproduct(range(501), range(500)) : join(\"-\", p) => 1}\n}": "main.tf:2",
	} {
		loader := &config.Loader{WorkDir: testenv.Dir(t, "-- main.tf --\n"+root+inner)}
		tree, _ := loader.Tree(loader.WorkDir, nil)
		instances, diags := Size(Unit{Tree: tree, Context: &result.Context{}, Secrets: &result.Secrets{}})
		got := fmt.Sprint(instances)
		if len(diags) > 0 {
			got = fmt.Sprintf("%s:%d", diags[0].File, diags[0].Line)
		}
		if got != want {
			t.Errorf("got %s, want %s, for\n%s", got, want, root)
		}
	}
}
