package terragrunt

import (
	"regexp"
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

// Reaches reports whether the block is for one of Terraform's commands, or may be.
func (a Arguments) Reaches(command string) bool {
	commands, known := Texts(a.Values["commands"])
	return !known || slices.Contains(commands, command)
}

// Flags lists what the block adds to a command, in the order in which Terraform gets them.
func (a Arguments) Flags(command string) (flags []Flag, known bool) {
	if !a.Reaches(command) {
		return nil, true
	}
	_, known = Texts(a.Values["commands"])
	list := func(name string) []string {
		texts, ok := Texts(a.Values[name])
		known = known && ok
		return texts
	}
	var words []string
	for _, name := range []string{"TF_CLI_ARGS_" + command, "TF_CLI_ARGS"} {
		if v, set := Members(a.Values["env_vars"])[name]; set {
			text, ok := Text(v)
			for _, word := range shellWord.FindAllString(text, -1) {
				words = append(words, quoted.ReplaceAllString(word, "$1$2"))
			}
			known = known && ok && !strings.Contains(text, `\`)
		}
	}
	words = append(words, list("arguments")...)
	for i := 0; i < len(words); i++ {
		name, value, joined := strings.Cut(strings.TrimLeft(words[i], "-"), "=")
		if !joined && i+1 < len(words) && slices.Contains([]string{"var", "var-file", "backend-config"}, name) {
			i++
			value = words[i]
		}
		flags = append(flags, Flag{Name: name, Value: value})
	}
	for _, name := range []string{"required_var_files", "optional_var_files"} {
		for _, path := range list(name) {
			flags = append(flags, Flag{Name: "var-file", Value: path, Optional: name == "optional_var_files"})
		}
	}
	// Of init's flags only the backend's count, and plan has none of those.
	return slices.DeleteFunc(flags, func(f Flag) bool { return (command == "init") != (f.Name == "backend-config") }), known
}

// Terraform splits TF_CLI_ARGS as a shell would.
var (
	quoted    = regexp.MustCompile(`'([^']*)'|"([^"]*)"`)
	shellWord = regexp.MustCompile(`(` + quoted.String() + `|\S)+`)
)
