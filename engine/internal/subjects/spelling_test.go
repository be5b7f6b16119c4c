package subjects

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// spelling writes expressions that all come to one instance's id.
type spelling struct {
	*rand.Rand
	// declared holds the locals and module calls that they go through.
	declared strings.Builder
	names    int
}

func (s *spelling) either(choices ...string) string { return choices[s.IntN(len(choices))] }

// reference names the instance "one", "list[1]" or `keyed["b"]`.
func (s *spelling) reference(target string) string {
	block := s.either("terraform_data.", "resource.terraform_data.") + strings.Split(target, "[")[0]
	id := s.either(".id", `["id"]`) // Terraform allows the second only after what is not a plain reference.
	switch target {
	case "one":
		return s.either(block+".id", "("+block+")"+id, "one("+block+"[*].id)", "lookup("+block+`, "id")`)
	case "list[1]":
		return s.either(block+"[1].id", block+".1.id", block+`["1"].id`, block+"[0 + 1]"+id, "("+block+"[*].id)[1]", "element("+block+".*.id, 1)",
			"[for x in "+block+" : x"+id+"][1]", "reverse("+block+")[0]"+id)
	default:
		return s.either(block+`["b"].id`, "("+block+").b"+id, block+`[lower("B")]`+id, "values("+block+")[1]"+id, "lookup("+block+`, "b")`+id,
			"{ for k, x in "+block+" : k => x"+id+" }.b")
	}
}

func (s *spelling) through(expr string) string {
	s.names++
	switch s.IntN(4) {
	case 0:
		fmt.Fprintf(&s.declared, "locals {\n  l%d = %s\n}\n", s.names, expr)
		return fmt.Sprintf("local.l%d", s.names)
	case 1:
		fmt.Fprintf(&s.declared, "module \"m%d\" {\n  source = \"./pass\"\n  in = %s\n}\n", s.names, expr)
		return fmt.Sprintf(s.either("module.m%d.out", `module.m%d["out"]`), s.names)
	default:
		const other = "terraform_data.other.id"
		return fmt.Sprintf(s.either(`(%s)`, `"${%s}"`, `"arn:${%s}/*"`, `format("%%s", %s)`, `try(%s, "")`, `coalesce(%s, "none")`, `(true ? %s : `+other+`)`,
			`[`+other+`, %s][1]`, `{ k = %s, other = `+other+` }.k`, `concat([`+other+`], [%s])[1]`, `merge({ k = `+other+` }, { k = %s }).k`, `"%%{ if true }${%s}%%{ endif }"`), expr)
	}
}

func TestEverySpellingHasTheSameReferrers(t *testing.T) {
	s := &spelling{Rand: rand.New(rand.NewPCG(1, 2))}
	targets, want := []string{"one", "list[1]", `keyed["b"]`}, map[string]string{}
	native, inJSON, pointing := "", map[string]map[string]string{}, map[string][]string{}
	for i := range 150 {
		name, target := fmt.Sprintf("r%03d", i), targets[i%3]
		expr := s.reference(target)
		for range s.IntN(4) {
			expr = s.through(expr)
		}
		if pointing[target] = append(pointing[target], name); i%5 == 0 {
			inJSON[name] = map[string]string{"input": "${" + expr + "}"}
		} else {
			native += fmt.Sprintf("resource \"terraform_data\" %q {\n  input = %s\n}\n", name, expr)
		}
	}
	for _, target := range append(targets, "other", "list[0]", `keyed["a"]`) {
		want["terraform_data."+target] = strings.Join(pointing[target], " ")
	}
	encoded, _ := json.Marshal(inJSON)
	archive := `-- main.tf --
resource "terraform_data" "one" {}
resource "terraform_data" "other" {}
resource "terraform_data" "list" { count = 2 }
resource "terraform_data" "keyed" { for_each = toset(["a", "b"]) }
` + native + s.declared.String() + `-- more.tf.json --
{"resource": {"terraform_data": ` + string(encoded) + `}}
-- pass/main.tf --
variable "in" {}
output "out" { value = var.in }
`
	for _, binary := range []string{"terraform", "tofu"} {
		planArchive(t, binary, archive).withFiles().expect(referrers, want)
	}
}
