package baseline

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"os"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// An unknown value may have known parts, which a plan does not show either.
// These add the ones that are written in no expression on the way to it.

// rootVariable goes by the value, which may come from a var file.
func (t *tracer) rootVariable(name string, path result.Path) {
	value := t.variables[name]
	for key, rest := cut(path); key != "" && bytes.HasPrefix(value, []byte("{")); key, rest = cut(rest) {
		value = decode[object](value)[key]
	}
	fmt.Fprintf(&t.text, "%x\n", sha256.Sum256(value))
}

// defaults counts them whether or not the call overrules them, which its expression need not show.
func (t *tracer) defaults(s *scope, variable *config.Block, path result.Path) {
	if attr := variable.Attribute("default"); attr != nil {
		t.expression(s, nil, attr.Expr, path)
	}
	if attr := variable.Attribute("type"); attr != nil && bytes.Contains(s.source(attr.Expr), []byte("optional")) {
		t.expression(s, nil, attr.Expr, nil)
	}
}

// files adds the content of the files that an expression names by a fixed path.
func (t *tracer) files(s *scope, expr hcl.Expression) {
	native, ok := expr.(hclsyntax.Expression)
	if !ok {
		return
	}
	root := s
	for root.call != nil && root.call.Type == "module" {
		root = root.parent
	}
	ctx := &hcl.EvalContext{Variables: map[string]cty.Value{"path": cty.ObjectVal(map[string]cty.Value{
		"module": cty.StringVal(s.module.Dir), "root": cty.StringVal(root.module.Dir), "cwd": cty.StringVal(t.top.module.Dir),
	})}}
	_ = hclsyntax.VisitAll(native, func(node hclsyntax.Node) hcl.Diagnostics {
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && config.ReadsFile(call.Name) && len(call.Args) > 0 {
			if name := textOf(call.Args[0], ctx); name != "" {
				t.file(s.loader, fspath.Abs(t.top.module.Dir, name))
			}
		}
		return nil
	})
}

// file leaves out what no commit can change, and what is not there to read.
func (t *tracer) file(loader *config.Loader, path string) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || !fspath.Within(loader.Repository, path) || loader.Escapes(path) {
		return
	}
	if file, err := os.Open(path); err == nil {
		defer file.Close()
		digest := sha256.New()
		_, err = io.Copy(digest, file)
		fmt.Fprintf(&t.text, "%x %v\n", digest.Sum(nil), err)
	}
}
