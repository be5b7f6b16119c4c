package funcs_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"golang.org/x/crypto/ssh"

	"github.com/stackgate/stackgate/internal/lang/funcs"
	"github.com/stackgate/stackgate/internal/testenv"
)

const consoleModule = `
-- main.tf --
terraform {
  required_providers {
    terraform = { source = "terraform.io/builtin/terraform" }
  }
}
variable "ephemeral" {
  default   = "e"
  ephemeral = true
}
locals {
  dyn      = jsondecode(timestamp())
  str      = convert(local.dyn, string)
  num      = convert(local.dyn, number)
  strs     = convert(local.dyn, list(string))
  dict     = convert(local.dyn, map(string))
  template = "$${value}"
}
-- files/sub/deep.txt --
-- files/.hidden --
`

var consoleFiles = map[string]string{
	"files/plain.txt":    "plain",
	"files/bom.txt":      "\ufeffa\r\n",
	"files/binary":       "\xff\x00",
	"files/hello.tftpl":  "Hello ${upper(name)}%{ for i in items ~} ${i},%{ endfor }",
	"files/value.tftpl":  "${value}",
	"files/reads.tftpl":  `${file("files/plain.txt")}!`,
	"files/broken.tftpl": "${",
	"files/self.tftpl":   `${templatefile("files/self.tftpl", {})}`,
}

func scope(opts funcs.Options) *hcl.EvalContext {
	table := funcs.Table(opts)
	for name, f := range funcs.BuiltinProvider() {
		table["provider::terraform::"+name] = f
	}
	return &hcl.EvalContext{Functions: table, Variables: map[string]cty.Value{
		"var": cty.ObjectVal(map[string]cty.Value{"ephemeral": cty.StringVal("e").Mark(funcs.Ephemeral)}),
		"local": cty.ObjectVal(map[string]cty.Value{
			"dyn":      cty.DynamicVal,
			"str":      cty.UnknownVal(cty.String),
			"num":      cty.UnknownVal(cty.Number),
			"strs":     cty.UnknownVal(cty.List(cty.String)),
			"dict":     cty.UnknownVal(cty.Map(cty.String)),
			"template": cty.StringVal("${value}"),
		}),
	}}
}

func eval(t *testing.T, ctx *hcl.EvalContext, source string) (cty.Value, hcl.Diagnostics) {
	t.Helper()
	expr, diags := hclsyntax.ParseExpression([]byte(source), "test", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatalf("%s: %s", source, diags)
	}
	return expr.Value(ctx)
}

func write(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(content), 0o600))
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func rsaFiles(t *testing.T) map[string]string {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 1024)
	must(t, err)
	ciphertext, err := rsa.EncryptPKCS1v15(rand.Reader, &key.PublicKey, []byte("message")) //nolint:staticcheck // rsadecrypt's padding.
	must(t, err)
	pkcs8, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	openssh, err := ssh.MarshalPrivateKey(key, "")
	must(t, err)
	return map[string]string{
		"keys/ciphertext": base64.StdEncoding.EncodeToString(ciphertext),
		"keys/pkcs1":      string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})),
		"keys/pkcs8":      string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: pkcs8})),
		"keys/openssh":    string(pem.EncodeToMemory(openssh)),
	}
}

func terraform(t *testing.T, dir, stdin string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, "terraform"), args...)
	cmd.Env = append(testenv.Env(t), "HOME="+os.Getenv("HOME"))
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("terraform %v: %v\n%s%s", args, err, out, &stderr)
	}
	return string(out)
}

func expressions(t *testing.T) []string {
	t.Helper()
	content, err := os.ReadFile("testdata/expressions.txt")
	must(t, err)
	var lines []string
	for line := range strings.Lines(string(content)) {
		if !strings.HasPrefix(line, "#") {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return lines
}

// show writes a value on one line as the console would, less the types of nulls.
func show(v cty.Value) string {
	switch ty := v.Type(); {
	case !v.IsKnown():
		return "(known after apply)"
	case v.HasMark(funcs.Sensitive):
		return "(sensitive value)"
	case v.HasMark(funcs.Ephemeral):
		return "(ephemeral value)"
	case v.IsNull():
		return "null"
	case ty == cty.String:
		return fmt.Sprintf("%q", v.AsString())
	case ty == cty.Number:
		return v.AsBigFloat().Text('f', -1)
	case ty == cty.Bool:
		return fmt.Sprint(v.True())
	}
	return showCollection(v)
}

func showCollection(v cty.Value) string {
	ty := v.Type()
	keyed := ty.IsMapType() || ty.IsObjectType()
	var body strings.Builder
	for key, element := range v.Elements() {
		if keyed {
			fmt.Fprintf(&body, "%s = %s", show(key), show(element))
		} else {
			fmt.Fprintf(&body, "%s,", show(element))
		}
	}
	switch {
	case ty.IsListType():
		return "tolist([" + body.String() + "])"
	case ty.IsSetType():
		return "toset([" + body.String() + "])"
	case ty.IsMapType():
		return "tomap({" + body.String() + "})"
	case keyed:
		return "{" + body.String() + "}"
	}
	return "[" + body.String() + "]"
}

var typedNulls = strings.NewReplacer("tostring(null)", "null", "tonumber(null)", "null", "tobool(null)", "null",
	"tolist(null) /* of dynamic */", "null")

// console returns Terraform's answers, from one process.
func console(t *testing.T, dir string, sources []string) []string {
	t.Helper()
	out := terraform(t, dir, "["+strings.Join(sources, `, "----", `)+"]", "console", "-plan", "-no-color")
	var flat strings.Builder
	for line := range strings.Lines(out) {
		flat.WriteString(strings.TrimSpace(line))
	}
	body := strings.TrimSuffix(strings.TrimPrefix(typedNulls.Replace(flat.String()), "["), ",]")
	answers := strings.Split(body, `,"----",`)
	if len(answers) != len(sources) {
		t.Fatalf("got %d answers to %d expressions:\n%s", len(answers), len(sources), out)
	}
	return answers
}

func TestAnswersMatchTerraformConsole(t *testing.T) {
	dir, err := filepath.EvalSymlinks(testenv.Dir(t, consoleModule))
	must(t, err)
	write(t, dir, consoleFiles)
	write(t, dir, rsaFiles(t))
	sources := expressions(t)
	mustFail := map[int]bool{}
	for i, source := range sources {
		if rest, found := strings.CutPrefix(source, "!"); found {
			sources[i], mustFail[i] = "can("+rest+")", true
		}
	}
	ctx := scope(funcs.Options{BaseDir: dir, PlanTime: time.Now()})
	for i, want := range console(t, dir, sources) {
		got, diags := eval(t, ctx, sources[i])
		switch {
		case mustFail[i] && want != "false":
			t.Errorf("%s: Terraform does not fail", sources[i])
		case diags.HasErrors():
			t.Errorf("%s: %s, want %s", sources[i], diags, want)
		case show(got) != want:
			t.Errorf("%s = %s, want %s", sources[i], show(got), want)
		}
	}
}

func TestTableIsTerraformsAndEveryFunctionIsCompared(t *testing.T) {
	var metadata struct {
		Functions map[string]json.RawMessage `json:"function_signatures"`
	}
	must(t, json.Unmarshal([]byte(terraform(t, t.TempDir(), "", "metadata", "functions", "-json")), &metadata))
	table := funcs.Table(funcs.Options{})
	// The console lacks plantimestamp, which has a test of its own.
	compared := "\nplantimestamp()\n" + strings.Join(expressions(t), "\n")
	for name := range metadata.Functions {
		if _, found := table[name]; !found {
			t.Errorf("%s is missing", name)
		}
	}
	for name := range table {
		bare := strings.TrimPrefix(name, "core::")
		if metadata.Functions[bare] == nil {
			t.Errorf("Terraform has no %s", name)
		}
		if !strings.Contains(compared, "\n"+bare+"(") && !strings.Contains(compared, "("+bare+"(") {
			t.Errorf("testdata/expressions.txt never calls %s", bare)
		}
	}
}
