package builtin_test

import (
	"encoding/json"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/stackgate/stackgate/internal/testenv"
)

// argument is an attribute or block in a provider's schema.
type argument struct {
	// settable is false for what the provider alone computes.
	settable bool
	// open is set for a map or a dynamic value, whose keys are the user's.
	open bool
}

// arguments has those of one resource type, by their paths: "block.name".
type arguments map[string]argument

type schemaBlock struct {
	Attributes map[string]struct {
		Type               any
		Optional, Required bool
		Nested             *schemaBlock `json:"nested_type"`
	}
	Blocks map[string]struct{ Block schemaBlock } `json:"block_types"`
}

// maxDepth keeps out the thousands of paths in the recursive types of WAF and QuickSight.
const maxDepth = 9

func (a arguments) addBlock(prefix string, block schemaBlock) {
	if strings.Count(prefix, ".") > maxDepth {
		return
	}
	for name, attribute := range block.Attributes {
		a.addValue(prefix+name, attribute.Type, attribute.Optional || attribute.Required)
		if attribute.Nested != nil {
			a.addBlock(prefix+name+".", *attribute.Nested)
		}
	}
	for name, nested := range block.Blocks {
		a[prefix+name] = argument{settable: true}
		a.addBlock(prefix+name+".", nested.Block)
	}
}

// addValue takes a type as JSON has it: "string", ["list", type] or ["object", {name: type}].
func (a arguments) addValue(path string, of any, settable bool) {
	pair, _ := of.([]any)
	a[path] = argument{settable: settable, open: of == "dynamic" || len(pair) > 0 && pair[0] == "map"}
	if len(pair) < 2 || pair[0] == "map" {
		return
	}
	fields, isObject := pair[1].(map[string]any)
	if !isObject {
		a.addValue(path, pair[1], settable)
	}
	for name, field := range fields {
		a.addValue(path+"."+name, field, settable)
	}
}

var schemas struct {
	sync.Once
	types map[string]arguments
}

// realSchemas asks Terraform for the resource types of the providers that have rules.
func realSchemas(t *testing.T) map[string]arguments {
	t.Helper()
	schemas.Do(func() {
		dir := testenv.Dir(t, `-- main.tf --
provider "aws" {}
provider "azurerm" {}
provider "google" {}
provider "helm" {}
provider "kubernetes" {}
`)
		var out []byte
		var err error
		for _, args := range [][]string{{"init"}, {"providers", "schema", "-json"}} {
			cmd := exec.CommandContext(t.Context(), testenv.Tool(t, "terraform"), args...)
			cmd.Dir, cmd.Env = dir, testenv.Env(t)
			if out, err = cmd.Output(); err != nil {
				t.Fatalf("terraform %s: %v", args[0], err)
			}
		}
		var all struct {
			Providers map[string]struct {
				Resources map[string]struct{ Block schemaBlock } `json:"resource_schemas"`
			} `json:"provider_schemas"`
		}
		if err := json.Unmarshal(out, &all); err != nil {
			t.Fatal(err)
		}
		schemas.types = map[string]arguments{}
		for _, provider := range all.Providers {
			for name, resource := range provider.Resources {
				schemas.types[name] = arguments{}
				schemas.types[name].addBlock("", resource.Block)
			}
		}
	})
	if len(schemas.types) == 0 {
		t.Fatal("there are no schemas")
	}
	return schemas.types
}
