package configfile

import (
	"path/filepath"

	"github.com/open-policy-agent/opa/v1/ast"
)

// ReadBy lists the files that a compiled rule names, with those that links lead
// to, and reports whether it may read others.
func (f Files) ReadBy(rule *ast.Rule) (paths []string, computed bool) {
	reads := func(function ast.Value) bool {
		return function.String() == readOne || function.String() == readCombined
	}
	ast.WalkExprs(rule, func(expr *ast.Expr) bool {
		for _, with := range expr.With {
			computed = computed || reads(with.Value.Value)
		}
		if !expr.IsCall() || !reads(expr.Operator()) {
			return false
		}
		names, several := expr.Operand(0).Value.(*ast.Array)
		if !several {
			names = ast.NewArray(expr.Operand(0))
		}
		names.Foreach(func(term *ast.Term) {
			name, constant := term.Value.(ast.String)
			if !constant {
				computed = true
				return
			}
			path := f.path(expr.Location.File, string(name))
			paths = append(paths, path)
			if target, err := filepath.EvalSymlinks(path); err == nil {
				paths = append(paths, target)
			}
		})
		return false
	})
	return paths, computed
}
