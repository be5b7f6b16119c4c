package terragrunt

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

// Arguments is an extra_arguments block.
type Arguments struct {
	Values map[string]cty.Value
	At     hcl.Range
}

// Flag is one of Terraform's, without its dashes.
type Flag struct {
	Name, Value string
	// Optional is set for a var file that need not exist.
	Optional bool
}

// IsFile reports whether the value is a path.
func (f Flag) IsFile() bool {
	return f.Name == "var-file" || f.Name == "backend-config" && !strings.Contains(f.Value, "=")
}

// Flags lists what the block adds to a command, in Terragrunt's order.
func (a Arguments) Flags() (flags []Flag, known bool) {
	words, known := Texts(a.Values["arguments"])
	for i := 0; i < len(words); i++ {
		name, value, joined := strings.Cut(strings.TrimLeft(words[i], "-"), "=")
		if !joined && i+1 < len(words) && slices.Contains([]string{"var", "var-file", "backend-config"}, name) {
			i++
			value = words[i]
		}
		flags = append(flags, Flag{Name: name, Value: value})
	}
	for _, list := range []string{"required_var_files", "optional_var_files"} {
		paths, ok := Texts(a.Values[list])
		known = known && ok
		for _, path := range paths {
			flags = append(flags, Flag{Name: "var-file", Value: path, Optional: list == "optional_var_files"})
		}
	}
	return flags, known
}
