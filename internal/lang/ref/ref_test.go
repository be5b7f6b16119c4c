package ref_test

import (
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/stackgate/stackgate/internal/lang/ref"
)

func TestParse(t *testing.T) {
	for _, test := range []struct {
		language                ref.Language
		written, declared, rest string
	}{
		{ref.InModule, `aws_vpc.a[0].id`, "aws_vpc.a", "0 id"},
		{ref.InModule, `resource.aws_vpc.a["k"].id`, "aws_vpc.a", "k id"},
		{ref.InModule, `data.aws_ami.a.id`, "data.aws_ami.a", "id"},
		{ref.InModule, `ephemeral.vault_token.a`, "ephemeral.vault_token.a", ""},
		{ref.InModule, `module.net.ids.0`, "module.net", "ids 0"},
		{ref.InModule, `tofu.workspace`, "terraform.workspace", ""},
		{ref.InModule, `self.id`, "self", "id"},
		{ref.InModule, `resource.data.a.id`, "data.a", "id"},
		{ref.InModule, `stack.a.id`, "stack.a", "id"},
		{ref.InStack, `provider.aws.main["eu"]`, "provider.aws.main", "eu"},
		{ref.InStack, `component["net"].id`, "component.net", "id"},
		{ref.InDeployment, `store.varset.keys.stable.A`, "store.varset.keys", "stable A"},
	} {
		r, diags := test.language.Parse(traversal(t, test.written))
		if rest := strings.Join(ref.Names(r.Rest), " "); diags != nil || r.String() != test.declared || rest != test.rest {
			t.Errorf("%s is %s, then %q (%v); want %s, then %q", test.written, r, rest, diags, test.declared, test.rest)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for _, test := range []struct {
		language      ref.Language
		written, says string
	}{
		{ref.InModule, `var`, "var cannot be used as a whole"},
		{ref.InModule, `data.aws_ami[0]`, "data.aws_ami cannot be used as a whole"},
		{ref.InStack, `aws_vpc.a`, `A stack has no "aws_vpc"`},
		{ref.InStack, `path.module`, "Write a relative path"},
		{ref.InDeployment, `var.a`, "local, identity_token, store or upstream_input"},
	} {
		if r, diags := test.language.Parse(traversal(t, test.written)); r.Kind != "" || !diags.HasErrors() || !strings.Contains(diags.Error(), test.says) {
			t.Errorf("%s gives %s and %v, want an error that says %q", test.written, r, diags, test.says)
		}
	}
}

func traversal(t *testing.T, written string) hcl.Traversal {
	expr, diags := hclsyntax.ParseExpression([]byte(written), "", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	return expr.Variables()[0]
}
