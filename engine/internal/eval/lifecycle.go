package eval

import (
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// Lifecycle evaluates a resource's lifecycle block. It is nil if a setting is not known.
func (f *Frame) Lifecycle(block *config.Block) *result.Lifecycle {
	found := &result.Lifecycle{IgnoreChanges: []string{}}
	// Unlike other nested blocks, this one is overridden an argument at a time.
	var merged config.Block
	for _, body := range block.Bodies {
		one := &config.Block{Bodies: []hcl.Body{body}}
		for _, settings := range one.Blocks("lifecycle") {
			merged.Bodies = append(merged.Bodies, settings.Bodies...)
		}
		if items := lifecycle(one, "ignore_changes"); len(items) > 0 {
			found.IgnoreChanges = make([]string, len(items))
			for i, item := range items {
				found.IgnoreChanges[i] = ignoredPath(item)
			}
		}
	}
	for name, setting := range map[string]*bool{"prevent_destroy": &found.PreventDestroy, "create_before_destroy": &found.CreateBeforeDestroy} {
		if attr := merged.Attribute(name); attr != nil {
			text, known := Text(f.Value(attr.Expr))
			if *setting = text == "true"; !known {
				return nil
			}
		}
	}
	return found
}

func ignoredPath(item hcl.Expression) string {
	traversal, diags := hcl.RelTraversalForExpr(item)
	if diags.HasErrors() { // Terraform still takes one in quotes, and "*" for all
		quoted, _ := item.Value(nil)
		text, _ := Text(quoted)
		if text == "*" {
			return "all"
		}
		return text
	}
	var path strings.Builder
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			path.WriteString("." + step.Name)
		case hcl.TraverseIndex:
			key, _ := Text(step.Key)
			if step.Key.Type() == cty.String {
				key = strconv.Quote(key)
			}
			path.WriteString("[" + key + "]")
		}
	}
	return strings.TrimPrefix(path.String(), ".")
}
