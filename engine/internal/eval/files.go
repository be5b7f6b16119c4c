package eval

import (
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// doubtFiles makes unknown what a file function refuses to read. Terraform has none of its limits, and may have
// read the file, so as an error try would swallow it and give a wrong answer.
func (u *Unit) doubtFiles() {
	exists := u.functions["fileexists"]
	// A saved plan may have been made with files that are gone.
	isMissing := func(path cty.Value) bool {
		v, err := exists.Call([]cty.Value{path})
		if err != nil || u.Saved {
			return false
		}
		found, _ := Text(v)
		return found == "false"
	}
	for name, read := range u.functions {
		if bare := strings.TrimPrefix(name, "core::"); !strings.HasPrefix(bare, "file") && bare != "templatefile" {
			continue
		}
		u.functions[name] = function.New(&function.Spec{
			Params: read.Params(), Type: function.StaticReturnType(cty.DynamicPseudoType),
			Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
				v, err := read.Call(args)
				if err != nil && !isMissing(args[0]) {
					return cty.DynamicVal, nil
				}
				return v, err
			},
		})
	}
}
