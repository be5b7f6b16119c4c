package shadow

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// Import is an import block that has to be written in the root module, since
// the CLI refuses it anywhere else. Its expressions stay in the copy, in an
// output that is a map with one object for each import.
type Import struct {
	Block  *config.Block
	output string
	// to is the target within the unit, with keys such as each.value.key0.
	to string
	// argument is "id" or "identity". It names the object's attribute too.
	argument string
}

// Text is the block for a root module in which call, such as "module.a", is the copy.
func (i Import) Text(call string) string {
	// Terraform 1.10 refuses for_each unless the target has a key.
	if !strings.Contains(i.to, "[") && i.Block.Attribute("for_each") == nil {
		return fmt.Sprintf("import {\nto = %[1]s.%[3]s\n%[4]s = %[1]s.%[2]s[\"0\"].%[4]s\n}", call, i.output, i.to, i.argument)
	}
	return fmt.Sprintf("import {\nfor_each = %[1]s.%[2]s\nto = %[1]s.%[3]s\n%[4]s = each.value.%[4]s\n}", call, i.output, i.to, i.argument)
}

// ImportTarget is the address that an import block names, without keys.
func ImportTarget(block *config.Block) string {
	steps, _ := importSteps(block)
	names := make([]string, len(steps))
	for i, step := range steps {
		names[i] = step.Name
	}
	return strings.Join(names, ".")
}

func importSteps(block *config.Block) ([]config.Step, bool) {
	if to := block.Attribute("to"); to != nil {
		return config.ParseSteps(to.Expr)
	}
	return nil, false
}

func (m *moduleEditor) liftImports() string {
	if m.module.Parent != nil {
		return ""
	}
	var out strings.Builder
	for _, block := range m.options.Imports {
		lifted := Import{Block: block, output: fmt.Sprintf("%s_import_%d", Added, len(m.Imports))}
		steps, ok := importSteps(block)
		argument := cmp.Or(block.Attribute("id"), block.Attribute("identity"))
		if !ok || argument == nil {
			m.Diagnostics = m.Diagnostics.Extend(hclfile.Errorf(block.Range, "Invalid import block", "It needs to, with a resource's address, and id or identity."))
			continue
		}
		file := m.file(block.Range)
		lifted.argument = argument.Name
		object := argument.Name + " = " + file.native(argument.Expr)
		for i, step := range steps {
			if lifted.to += "." + step.Name; step.Key != nil {
				lifted.to += fmt.Sprintf("[each.value.key%d]", i)
				if step.KeyText == "" {
					step.KeyText = file.native(step.Key)
				}
				object += fmt.Sprintf(", key%d = %s", i, step.KeyText)
			}
		}
		lifted.to = lifted.to[1:]
		collection := "[0]"
		if forEach := block.Attribute("for_each"); forEach != nil {
			collection = file.native(forEach.Expr)
		}
		fmt.Fprintf(&out, "output %q {\nvalue = { for i, each in [for k, v in %s : { key = k, value = v }] : i => { %s } }\n}\n", lifted.output, collection, object)
		m.Imports = append(m.Imports, lifted)
	}
	return out.String()
}
