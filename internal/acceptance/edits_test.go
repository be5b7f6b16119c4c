package acceptance

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/stackgate/stackgate/engine/result"
)

var (
	editSeed = flag.Uint64("edit-seed", 1, "the seed of the random configurations and edits")
	chains   = flag.Int("chains", 120, "how many random configurations to edit")
)

// choice is a place that an edit may change, as <<before|after>>.
var choice = regexp.MustCompile(`<<([^|<>]*)\|([^|<>]*)>>`)

// chain is a small configuration, in which a value passes from a source through
// some steps into a resource. testdata/edits.txt has the parts. Its files are
// archives with names relative to a root.
type chain struct {
	name                string
	applied, base, head string
}

func newChain(random *rand.Rand, number int, parts map[string][]string) chain {
	c := chain{name: fmt.Sprintf("c%03d", number)}
	kinds := slices.Concat([]string{"source"}, slices.Repeat([]string{"step"}, random.IntN(4)), []string{"sink"})
	text, value := fmt.Sprintf("-- %[1]s.tf --\nresource \"terraform_data\" \"%[1]s_key\" {}\n", c.name), ""
	for i, kind := range kinds {
		part := parts[kind][random.IntN(len(parts[kind]))]
		quoted, _ := json.Marshal("${" + value + "}")
		unescaped := strings.NewReplacer(`\u003c`, "<", `\u003e`, ">").Replace(string(quoted))
		part = strings.NewReplacer(
			"NAME", fmt.Sprintf("%s_%d", c.name, i), "UNKNOWN", "terraform_data."+c.name+"_key.id", "SHARED", "../../shared", "JSON_VALUE", unescaped, "VALUE", value,
		).Replace(part)
		var files string
		value, files, _ = strings.Cut(part, "\n")
		text += files
	}
	// One chain in five has no edit.
	edit := -1
	if n := len(choice.FindAllString(text, -1)); number%5 != 0 && n > 0 {
		edit = random.IntN(n)
	}
	choose := func(edit int, drift string) string {
		place := -1
		return choice.ReplaceAllStringFunc(strings.ReplaceAll(text, "DRIFT", drift), func(both string) string {
			if place++; place == edit {
				return choice.FindStringSubmatch(both)[2]
			}
			return choice.FindStringSubmatch(both)[1]
		})
	}
	c.applied, c.base, c.head = choose(-1, "applied"), choose(-1, "ignored"), choose(edit, "ignored")
	return c
}

func (c chain) String() string {
	if c.base == c.head {
		return "There is no edit to:\n" + c.base
	}
	return "The base:\n" + c.base + "The edit:\n" + c.head
}

func readParts(t *testing.T) map[string][]string {
	text, err := os.ReadFile("testdata/edits.txt")
	must(t, err)
	parts := map[string][]string{}
	for _, part := range strings.Split(string(text), "\n== ")[1:] {
		kind, rest, _ := strings.Cut(part, " ")
		parts[kind] = append(parts[kind], rest+"\n")
	}
	return parts
}

// lay replaces the configuration in a sandbox. Planning costs by the root and
// selecting does not, so every chain is in roots/all and in a root of its own.
func lay(s *sandbox, all []chain, version func(chain) string) {
	s.shell("rm -rf shared alone roots/all/c[0-9]*")
	for _, c := range all {
		for _, root := range []string{"roots/all", "alone/" + c.name} {
			for _, file := range txtar.Parse([]byte(version(c))).Files {
				name := filepath.Join(s.dir, root, file.Name)
				must(s.t, os.MkdirAll(filepath.Dir(name), 0o700))
				must(s.t, os.WriteFile(name, file.Data, 0o600))
			}
		}
	}
}

// reallyChanged applies the base, and returns the resources that Terraform then plans to create or change.
func reallyChanged(t *testing.T, all []chain) []string {
	s := newSandbox(t, "")
	lay(s, all, func(c chain) string { return c.applied })
	s.shell("cd roots/all; terraform init; terraform apply -auto-approve")
	lay(s, all, func(c chain) string { return c.head })
	s.shell("cd roots/all; terraform get; terraform plan -refresh=false -out plan; terraform show -json plan >../../plan.json")
	text, err := os.ReadFile(filepath.Join(s.dir, "plan.json"))
	must(t, err)
	var plan tfjson.Plan
	must(t, json.Unmarshal(text, &plan))
	var changed []string
	for _, r := range plan.ResourceChanges {
		if r.Mode == tfjson.ManagedResourceMode && !r.Change.Actions.NoOp() && !r.Change.Actions.Delete() {
			changed = append(changed, r.Address)
		}
	}
	return changed
}

const denyEverything = `
-- policy/native.rego --
package stackgate.resource.native

deny contains "Found." if input.type
-- policy/main.rego --
package main

deny contains r.address if {
	some r in input.resource_changes
	r.mode == "managed"
}
`

// TestEditsAreNeverExcused holds --base and --changed-since to what Terraform does with an edit.
func TestEditsAreNeverExcused(t *testing.T) {
	t.Parallel()
	random, parts := rand.New(rand.NewPCG(*editSeed, 0)), readParts(t)
	var all []chain
	byName := map[string]chain{}
	for number := range *chains {
		c := newChain(random, number, parts)
		all, byName[c.name] = append(all, c), c
	}
	chainName := regexp.MustCompile(`c\d{3,}`)
	chainOf := func(address string) chain { return byName[chainName.FindString(address)] }
	changed := reallyChanged(t, all)
	if len(changed) < len(all)/2 {
		t.Fatalf("%d edits change only %d resources", len(all), len(changed))
	}

	s := newSandbox(t, denyEverything)
	lay(s, all, func(c chain) string { return c.base })
	s.shell("git init -q; git add .; git commit -qm base")
	lay(s, all, func(c chain) string { return c.head })

	for _, mode := range []string{"--preview=false", "--preview"} {
		var got result.Result
		must(t, json.Unmarshal(s.run(1, "check", "roots/all", "--base", "HEAD", "--format", "json", mode).stdout.Bytes(), &got))
		denials := map[string]int{}
		for _, f := range got.Findings {
			if f.Outcome != result.OutcomeDeny {
				continue
			}
			denials[f.Address]++
			switch c := chainOf(f.Address); {
			case f.Existing && slices.Contains(changed, f.Address):
				t.Errorf("%s: %s excuses %s, which Terraform changes. %v", mode, f.Rule, f.Address, c)
			case !f.Existing && (c.base == c.head || strings.HasSuffix(f.Address, "_key")):
				t.Errorf("%s: %s does not excuse %s, which no edit reaches. %v", mode, f.Rule, f.Address, c)
			}
		}
		for _, address := range changed {
			if denials[address] != 2 {
				t.Errorf("%s: %s has %d denials, want one of each rule. %v", mode, address, denials[address], chainOf(address))
			}
		}
	}

	var matrix struct{ Include []struct{ Target string } }
	selected := map[string]bool{}
	// A matrix has at most 256 entries.
	for some := range slices.Chunk(all, 256) {
		args := []string{"list", "--changed-since", "HEAD", "--format", "json"}
		for _, c := range some {
			args = append(args, "alone/"+c.name)
		}
		must(t, json.Unmarshal(s.run(0, args...).stdout.Bytes(), &matrix))
		for _, entry := range matrix.Include {
			selected[path.Base(entry.Target)] = true
		}
	}
	for _, address := range changed {
		if c := chainOf(address); !selected[c.name] {
			t.Errorf("--changed-since misses %s. %v", address, c)
		}
	}
	if len(selected) == len(all) {
		t.Error("--changed-since selects every root")
	}
}
