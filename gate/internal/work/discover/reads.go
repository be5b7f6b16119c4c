package discover

import (
	"bytes"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/text"
)

// reads holds what a directory's configuration may read from elsewhere.
// Providers read files too, so any text that climbs with ".." counts, and not
// only the arguments of file functions.
type reads struct {
	// relative paths may start at the module or at the root that calls it.
	relative []string
	// absolute holds symbolic links and where they lead.
	absolute []string
	// anything is set when a file function's path cannot be told.
	anything bool
}

var (
	readsFile    = regexp.MustCompile(`[$%]\{[^}]*file\w*\(`)
	pathInJSON   = regexp.MustCompile(`file\w*\(|\.\.[/\\]`)
	sourceInJSON = regexp.MustCompile(`"source"\s*:\s*"[^"$]*"`)
	climbs       = regexp.MustCompile(`(^|[/\\])\.\.($|[/\\])`)
)

func (r *reads) addLink(path string) {
	if real := realPath(path); real != path {
		r.absolute = append(r.absolute, path, real)
	}
}

func (r *reads) scan(file *hcl.File, path string) {
	r.addLink(path)
	if !bytes.Contains(file.Bytes, []byte("file")) && !bytes.Contains(file.Bytes, []byte("..")) {
		return
	}
	body, native := file.Body.(*hclsyntax.Body)
	if !native {
		r.anything = r.anything || pathInJSON.Match(sourceInJSON.ReplaceAll(file.Bytes, nil))
		return
	}
	sources := map[hclsyntax.Node]bool{}
	for _, block := range body.Blocks {
		if source := block.Body.Attributes["source"]; source != nil && block.Type != "resource" && block.Type != "data" && block.Type != "locals" {
			sources[source.Expr] = true
		}
	}
	_ = hclsyntax.VisitAll(body, func(node hclsyntax.Node) hcl.Diagnostics {
		switch node := node.(type) {
		case *hclsyntax.FunctionCallExpr:
			if config.ReadsFile(node.Name) && len(node.Args) > 0 {
				r.addArgument(node, filepath.Dir(path))
			}
		case *hclsyntax.TemplateExpr:
			if !sources[node] && climbsOut(node) {
				r.add(knownStart(node))
			}
		}
		return nil
	})
}

func (r *reads) addArgument(call *hclsyntax.FunctionCallExpr, dir string) {
	start, known := knownStart(call.Args[0])
	r.add(start, known)
	if known && strings.HasSuffix(call.Name, "templatefile") {
		// A template can read further files itself.
		template, _ := text.ReadFile(filepath.Join(dir, start), hclfile.MaxSize)
		r.anything = r.anything || readsFile.Match(template)
	}
	if strings.HasSuffix(call.Name, "fileset") && len(call.Args) > 1 {
		pattern, _ := knownStart(call.Args[1])
		fixed, _, _ := strings.Cut(pattern, "*")
		r.add(start+"/"+fixed[:strings.LastIndex(fixed, "/")+1], known)
	}
}

func (r *reads) add(path string, known bool) {
	switch path = filepath.FromSlash(strings.ReplaceAll(path, `\`, "/")); {
	case !known:
		r.anything = true
	case filepath.IsAbs(path):
		r.absolute = append(r.absolute, filepath.Clean(path))
	default:
		r.relative = append(r.relative, path)
	}
}

func climbsOut(template *hclsyntax.TemplateExpr) bool {
	for _, part := range template.Parts {
		if text, ok := literalText(part); ok && climbs.MatchString(text) {
			return true
		}
	}
	return false
}

// knownStart returns a path, or as many of its directories as are written out.
func knownStart(expr hclsyntax.Expression) (string, bool) {
	parts := []hclsyntax.Expression{expr}
	switch expr := expr.(type) {
	case *hclsyntax.TemplateExpr:
		parts = expr.Parts
	case *hclsyntax.TemplateWrapExpr:
		parts = []hclsyntax.Expression{expr.Wrapped}
	}
	var path string
	for i, part := range parts {
		if text, ok := literalText(part); ok {
			path += text
		} else if i == 0 && isOwnPath(part) {
			path = "."
		} else {
			dir := path[:strings.LastIndex(path, "/")+1]
			return dir, dir != "" && !climbsOut(&hclsyntax.TemplateExpr{Parts: parts[i:]})
		}
	}
	return path, true
}

func literalText(expr hclsyntax.Expression) (string, bool) {
	literal, ok := expr.(*hclsyntax.LiteralValueExpr)
	if !ok || literal.Val.Type() != cty.String || !literal.Val.IsKnown() {
		return "", false
	}
	return literal.Val.AsString(), true
}

// isOwnPath recognises path.module, path.root and path.cwd.
func isOwnPath(expr hclsyntax.Expression) bool {
	reference, ok := expr.(*hclsyntax.ScopeTraversalExpr)
	return ok && reference.Traversal.RootName() == "path"
}
