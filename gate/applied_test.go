package gate

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/testenv"
)

// probes are rules about v, a subject's value, and applied, which is that value after one real apply.
var probes = map[string]string{
	"same":          `v == applied`,
	"other":         `v != applied`,
	"set":           `v != ""`,
	"star":          `v == "*"`,
	"starts":        `startswith(v, substring(applied, 0, 5))`,
	"ends":          `endswith(v, substring(applied, max([count(applied) - 4, 0]), -1))`,
	"https":         `not startswith(v, "https://")`,
	"quote":         `contains(v, "\"")`,
	"wild":          `regex.match("[*?]", v)`,
	"listed":        `lower(v) in {"public", "a-b", ""}`,
	"valid":         `json.is_valid(v)`,
	"document":      `doc(v) == doc(applied)`,
	"size":          `count(doc(v)) == count(doc(applied))`,
	"member":        `some x in doc(applied); not x in doc(v)`,
	"statements":    `count(doc(v).Statement) == count(doc(applied).Statement)`,
	"first":         `doc(v).Statement[0].Action == doc(applied).Statement[0].Action`,
	"any_action":    `some s in doc(v).Statement; s.Effect == "Allow"; "*" in list(s.Action)`,
	"any_resource":  `some s in doc(v).Statement; "*" in list(s.Resource)`,
	"one_resource":  `some s in doc(v).Statement; is_string(s.Resource)`,
	"anyone":        `some s in doc(v).Statement; "*" in list(s.Principal.AWS); not s.Condition`,
	"everyone":      `some s in doc(v).Statement; s.Principal == "*"`,
	"sid":           `some s in doc(v).Statement; s.Sid == "A"; s.Effect == "Deny"`,
	"condition":     `some s in doc(v).Statement; "x" in list(s.Condition.StringEquals["aws:a"])`,
	"all_users":     `some b in doc(v).bindings; b.role == "roles/owner"; "allUsers" in b.members`,
	"bindings":      `count(doc(v).bindings) == count(doc(applied).bindings)`,
	"first_binding": `doc(v).bindings[0].members[0] == doc(applied).bindings[0].members[0]`,
}

// generator writes expressions over values that only an apply gives.
type generator struct {
	*rand.Rand
	unknown []string
}

func (g generator) pick(options ...string) string { return options[g.IntN(len(options))] }

// fill replaces each S, L and B in one of the patterns with a string, a list and a bool.
func (g generator) fill(depth int, patterns ...string) string {
	var out strings.Builder
	for i, part := range strings.Split(g.pick(patterns...), "§") {
		if i > 0 {
			out.WriteString(map[byte]func(int) string{'S': g.text, 'L': g.list, 'B': g.condition}[part[0]](depth - 1))
			part = part[1:]
		}
		out.WriteString(part)
	}
	return out.String()
}

func (g generator) text(depth int) string {
	if depth <= 0 {
		return g.pick(g.pick(g.unknown...), g.pick(g.unknown...), g.pick(`"*"`, `""`, `"a-b"`, `"Public"`, `"q\"q"`, `" x "`))
	}
	return g.fill(depth, `"https://${§S}/x"`, `"${§S}-${§S}"`, `format("%s:%v/%q", §S, §S, §S)`, `join("-", §L)`, `(§B ? §S : §S)`,
		`lower(§S)`, `upper(§S)`, `trimspace(§S)`, `replace(§S, "-", "*")`, `coalesce(§S, "*")`, `try((§L)[1], §S)`, `element(concat(§L, ["*"]), 0)`,
		`lookup({ a = §S, (§S) = §S }, §S, "none")`, `"%{if §B}a%{else}${§S}%{endif}"`, `"%{for x in §L}<${x}>%{endfor}"`,
		`jsonencode(§L)`, `jsonencode({ a = §S, b = §L, c = §B })`, `jsonencode({ for x in distinct(§L) : x => §S })`,
		`"[\"${§S}\", ${jsonencode(§S)}]"`, `jsondecode(jsonencode({ a = §S })).a`, `jsonencode(merge({ a = §S }, { (§S) = §S }))`,
		`replace("_ID_${§S}/_ID_ID_${§S}_I", "_ID_", §S)`, `replace(jsonencode({ a = ["_ID_/*", §S], "k_ID_" = §L }), "_ID_", §S)`, `replace(§S, "/^(.*-)/", "")`,
		`replace(jsonencode([§S, "a-b\n"]), "a-", random_id.a.id)`, `replace(§S, "https://", "")`, `trimprefix(§S, "a-")`, `trimsuffix(§S, "/x")`, `trim(§S, "*a")`, `chomp(§S)`,
		`substr(§S, 0, 3)`, `md5(§S)`, `try(element(§L, random_integer.n.result), "none")`, `try(coalesce(one(§L), "nothing"), "many")`, `try(lower(§B ? null : §S), "nothing")`,
		`try((§B ? null : { a = §S }).a, "none")`, `jsonencode([for k, v in toset([§S]) : k])`, `jsonencode([for m in [merge({ s = toset(["a"]) }, { t = §S })] : [for k, v in m.s : k]])`,
		`jsonencode([for l in [§L] : [for a in l : [for b in l : a == b]]])`)
}

func (g generator) list(depth int) string {
	if depth <= 0 {
		return g.fill(1, `tolist([§S])`, `tolist([§S, §S])`, `tolist([§S, §S, §S])`)
	}
	return g.fill(depth, `tolist([§S, §S])`, `concat(§L, §L)`, `compact(§L)`, `distinct(§L)`, `sort(§L)`, `tolist(toset(§L))`, `(§B ? §L : [])`,
		`flatten([§L, §S])`, `[for x in §L : "${x}/*" if §B]`, `formatlist("%s/*", §L)`, `split("-", §S)`, `reverse(§L)`,
		`coalescelist(§L, ["*"])`, `slice(concat(§L, §L, ["a", "b"]), 1, 2)`, `slice(concat(§L, ["a", "b"]), 0, random_integer.n.result)`, `split(",", join(",", §L))`,
		`keys({ a = 1, (§S) = 2 })`, `values({ a = §S, (§S) = §S })`, `[for i, x in §L : "${i}${x}"]`, `[for x in range(random_integer.n.result) : "n${x}"]`)
}

func (g generator) condition(depth int) string {
	return g.fill(depth, `(§S == §S)`, `(§S != "")`, `(§S != null)`, `contains(§L, §S)`, `(length(§L) > 1)`, `can((§L)[1])`, `(random_integer.n.result > 1)`, `true`,
		`startswith(§S, "https://")`, `endswith(§S, §S)`, `strcontains(§S, "*")`)
}

// strings is a list for a document, with no empty string in it.
func (g generator) strings(constants ...string) string {
	items := make([]string, 1+g.IntN(3))
	for i := range items {
		if items[i] = `"` + g.pick(constants...) + `"`; g.IntN(4) == 0 {
			items[i] = g.pick(g.pick(g.unknown...), `"p/${`+g.pick(g.unknown...)+`}/&{v}"`, `random_integer.n.result > 1 ? "*" : "b"`)
		}
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func (g generator) some(most int, write func(i int) string) (all string) {
	for i := range g.IntN(most + 1) {
		all += write(i)
	}
	return all
}

func (g generator) statement(sid string) string {
	body := fmt.Sprintf("sid = %s\neffect = %s\n%s = %s\n%s = %s\n", sid, g.pick("null", `"Allow"`, `"Deny"`),
		g.pick("actions", "actions", "not_actions"), g.strings("*", "s3:Get*", "kms:Decrypt"), g.pick("resources", "resources", "not_resources"), g.strings("*", "arn:a", "_ARN_", "arn:_ID_/*", "arn:b/&{aws:username}"))
	body += g.some(2, func(int) string {
		return fmt.Sprintf("principals {\ntype = %s\nidentifiers = %s\n}\n", g.pick(`"AWS"`, `"AWS"`, `"Service"`, `"*"`), g.strings("*", "1", "2"))
	}) + g.some(2, func(int) string {
		return fmt.Sprintf("condition {\ntest = %s\nvariable = %s\nvalues = %s\n}\n", g.pick(`"StringEquals"`, `"Bool"`), g.pick(`"aws:a"`, `"aws:b"`), g.strings("x", "y"))
	})
	if sid == "null" && g.IntN(3) == 0 {
		return fmt.Sprintf("dynamic \"statement\" {\nfor_each = %s\ncontent {\n%s}\n}\n", g.pick(`[1, 2]`, `[]`, `range(random_integer.n.result)`), body)
	}
	return "statement {\n" + body + "}\n"
}

// awsDocument may have earlier ones as its source and its overrides.
func (g generator) awsDocument(n int) string {
	body := g.statement(g.pick("null", `"A"`)) + g.some(2, func(i int) string { return g.statement(g.pick("null", "null", fmt.Sprintf(`"B%d"`, i))) })
	earlier := func() string { return fmt.Sprintf("data.aws_iam_policy_document.d%d.json", g.IntN(min(n, 8))) }
	if n >= 8 {
		body += g.pick("", "source_policy_documents = ["+earlier()+"]\n") + g.pick("", "override_policy_documents = ["+earlier()+", "+earlier()+"]\n")
	}
	return fmt.Sprintf("data \"aws_iam_policy_document\" \"d%d\" {\n%s}\n", n, body)
}

func (g generator) googlePolicy(n int) string {
	binding := func(int) string {
		return fmt.Sprintf("binding {\nrole = %s\nmembers = %s\n%s}\n", g.pick(`"roles/owner"`, `"roles/viewer"`, `"roles/${random_id.a.id}"`),
			g.strings("allUsers", "user:a@example.invalid", "group:b@example.invalid"), g.pick("", "", "condition {\ntitle = \"t\"\nexpression = \"true\"\n}\n"))
	}
	return fmt.Sprintf("data \"google_iam_policy\" \"d%d\" {\n%s}\n", n, binding(0)+g.some(2, binding))
}

const randomValues = `
resource "random_integer" "n" {
  min = 1
  max = 2
}
resource "random_id" "a" { byte_length = 2 }
resource "random_pet" "quoted" { prefix = "\", \"*" }
resource "random_string" "odd" {
  length           = 1
  override_special = "*\""
  lower            = false
  upper            = false
  numeric          = false
}
resource "terraform_data" "a" {}
`

func subject(name, expr string) string {
	return fmt.Sprintf("resource \"terraform_data\" %q { input = { v = %s } }\n", name, expr)
}

// agreesWithApply applies a configuration, and requires that no answer given before the apply differs from the one after it.
func agreesWithApply(t *testing.T, env []string, configuration string, least int) {
	archive := "-- root/main.tf --\n" + configuration
	for name, body := range probes {
		archive += fmt.Sprintf(`-- policy/%[1]s.rego --
package stackgate.resource.%[1]s

value := input.after.policy if input.type == "aws_iam_policy"

value := input.after.input.v if input.type == "terraform_data"

doc(x) := d if {
	json.is_valid(x)
	d := json.unmarshal(x)
	not is_number(d)
}

list(x) := x if is_array(x)

list(x) := [x] if is_string(x)

deny contains "Yes." if {
	applied := data.applied[input.address]
	is_string(applied)
	v := value
	%s
}
`, name, body)
	}
	dir := testenv.Dir(t, archive)
	terraform := func(args ...string) []byte {
		command := exec.Command(testenv.Tool(t, "terraform"), args...)
		command.Dir, command.Env = filepath.Join(dir, "root"), env
		out, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", args, out[max(0, len(out)-3000):])
		}
		return out
	}
	terraform("init")
	terraform("apply", "-auto-approve", "-no-color")
	applied := appliedValues(t, terraform("state", "pull"))
	encoded, _ := json.Marshal(map[string]map[string]string{"applied": applied})
	if err := os.WriteFile(filepath.Join(dir, "applied.json"), encoded, 0o600); err != nil {
		t.Fatal(err)
	}
	answers := func(judge func() (*result.Result, error)) map[[2]string]result.Outcome {
		r, err := judge()
		if err != nil {
			t.Fatal(err)
		}
		all := map[[2]string]result.Outcome{}
		for _, f := range r.Findings {
			if all[[2]string{f.Rule, f.Address}] != result.OutcomeDeny {
				all[[2]string{f.Rule, f.Address}] = f.Outcome
			}
		}
		return all
	}
	o := Options{Dir: dir, Env: env, Data: []string{"applied.json"}}
	after := answers(func() (*result.Result, error) { return Audit(t.Context(), o) })
	if err := os.Remove(filepath.Join(dir, "root", "terraform.tfstate")); err != nil {
		t.Fatal(err)
	}
	for _, o.Preview = range []bool{false, true} {
		before, decided := answers(func() (*result.Result, error) { return Check(t.Context(), o) }), 0
		for address, value := range applied {
			for rule := range probes {
				if key := [2]string{rule, address}; before[key] != result.OutcomeUnknown {
					if decided++; before[key] != after[key] {
						t.Errorf("preview %t: %s on %s was %q, and is %q of %s\n%s", o.Preview, rule, address, before[key], after[key], value, declaration(configuration, address))
					}
				}
			}
		}
		t.Logf("preview %t: %d of %d answers were decided, and compared with the apply", o.Preview, decided, len(applied)*len(probes))
		if decided < least {
			t.Errorf("preview %t: only %d answers were decided", o.Preview, decided)
		}
	}
}

func appliedValues(t *testing.T, state []byte) map[string]string {
	var parsed struct {
		Resources []struct {
			Mode, Type, Name string
			Instances        []struct {
				Attributes struct {
					Policy string
					Input  struct{ Value struct{ V *string } }
				}
			}
		}
	}
	if err := json.Unmarshal(state, &parsed); err != nil {
		t.Fatal(err)
	}
	values := map[string]string{}
	for _, r := range parsed.Resources {
		if is := r.Instances[0].Attributes; is.Input.Value.V != nil {
			values[r.Type+"."+r.Name] = *is.Input.Value.V
		} else if r.Mode == "managed" && r.Type == "aws_iam_policy" {
			values[r.Type+"."+r.Name] = is.Policy
		}
	}
	return values
}

func declaration(configuration, address string) string {
	_, rest, _ := strings.Cut(configuration, `"`+strings.ReplaceAll(address, ".", `" "`)+`"`)
	line, _, _ := strings.Cut(rest, "\n")
	return line
}

func TestPartlyKnownStringsAgreeWithTheApply(t *testing.T) {
	t.Parallel()
	g := generator{rand.New(rand.NewPCG(13, seed())), []string{"terraform_data.a.id", "random_id.a.id", "random_pet.quoted.id", "random_string.odd.id"}}
	configuration := randomValues
	for i := range 150 {
		configuration += subject(fmt.Sprint("s", i), g.text(1+i%3))
	}
	agreesWithApply(t, testenv.Env(t), configuration, 2000)
}

func TestPolicyDocumentsAgreeWithTheProviders(t *testing.T) {
	t.Parallel()
	_, env := testenv.Moto(t)
	env = append(env, "HTTPS_PROXY=http://127.0.0.1:9") // The google provider would ask whose token it has.
	g := generator{rand.New(rand.NewPCG(13, seed())), []string{
		"aws_sns_topic.t.arn", "aws_iam_role.r.arn", "aws_iam_role.r.name", "aws_kms_key.k.id", "data.aws_caller_identity.me.account_id", "aws_iam_policy.p.arn", "random_string.odd.id",
	}}
	configuration := testenv.MotoProvider + randomValues + `
provider "google" {
  project      = "p"
  access_token = "testing"
}
data "aws_caller_identity" "me" {}
data "aws_partition" "here" {}
resource "aws_sns_topic" "t" {}
resource "aws_kms_key" "k" {}
resource "aws_s3_bucket" "b" { bucket_prefix = "b-" }
data "aws_vpc" "v" { default = true }
resource "aws_iam_role" "r" {
  name_prefix        = "app-"
  assume_role_policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }] })
}
resource "aws_iam_policy" "p" {
  name   = "app"
  path   = "/team/"
  policy = <<-JSON
    { "Version": "2012-10-17", "Statement": [{ "Resource": ["${aws_kms_key.k.arn}"], "Action": "*", "Effect": "Allow" }] }
  JSON
}
data "aws_iam_policy_document" "stored" {
  statement {
    actions   = ["sns:Publish", "kms:Decrypt"]
    resources = [aws_sns_topic.t.arn, "arn:${data.aws_partition.here.partition}:kms:*:${data.aws_caller_identity.me.account_id}:key/*"]
  }
}
resource "aws_iam_policy" "stored" { policy = data.aws_iam_policy_document.stored.json }
`
	for i, expr := range g.unknown {
		configuration += subject(fmt.Sprint("u", i), expr)
	}
	configuration += subject("range", "data.aws_vpc.v.cidr_block") + subject("bucket", "aws_s3_bucket.b.bucket")
	for i := range 40 {
		configuration += g.awsDocument(i) + subject(fmt.Sprint("aws", i), fmt.Sprintf("data.aws_iam_policy_document.d%d.%s", i, g.pick("json", "minified_json")))
	}
	for i := range 12 {
		replaced := fmt.Sprintf(`replace(replace(data.aws_iam_policy_document.d%d.json, "_ID_", %s), %s, "*")`, i, g.pick(g.unknown...), g.pick(`"_ARN_"`, `"Get"`, `"arn:"`))
		configuration += subject(fmt.Sprint("replaced", i), replaced)
	}
	for i := range 15 {
		configuration += g.googlePolicy(i) + subject(fmt.Sprint("google", i), fmt.Sprintf("data.google_iam_policy.d%d.policy_data", i))
	}
	agreesWithApply(t, env, configuration, 700)
}

// seed is fixed, unless STACKGATE_SEED asks for other configurations.
func seed() (n uint64) {
	_, _ = fmt.Sscan(os.Getenv("STACKGATE_SEED"), &n)
	return n
}
