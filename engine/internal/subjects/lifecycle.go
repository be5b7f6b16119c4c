package subjects

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// handling is how Terraform is told to treat the instances of a block.
type handling struct {
	lifecycle    *result.Lifecycle
	provisioners []result.Provisioner
}

// describeHandling gives a resource its lifecycle and provisioners, if the files can tell them.
func (b *builder) describeHandling(i *instance) {
	found, ok := i.block.handling[i.module]
	if !ok {
		found = b.handlingOf(i)
		i.block.handling[i.module] = found
	}
	i.Lifecycle, i.Provisioners = found.lifecycle, found.provisioners
}

func (b *builder) handlingOf(i *instance) handling {
	if i.module != nil {
		return handling{i.module.Frame().Lifecycle(i.block.declared.Block), provisioners(i.block.declared.Block)}
	}
	tree, exact := b.nearestModule(i.path.Parent())
	if tree == nil || i.block.declared != nil || !i.change.Leaves() || !exact && tree.Calls[i.path[len(tree.Path())].Name] != nil {
		return handling{}
	}
	// Its block is gone. A removed block may still have provisioners for it.
	found := handling{&result.Lifecycle{IgnoreChanges: []string{}}, []result.Provisioner{}}
	for ; tree != nil; tree = tree.Parent {
		for _, removed := range tree.Removed {
			if from := endpoint(removed, "from"); len(from) > 0 && from.Static().Contains(i.path[len(tree.Path()):]) {
				found.provisioners = append(found.provisioners, provisioners(removed)...)
			}
		}
	}
	return found
}

var provisionerBlocks = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "provisioner", LabelNames: []string{"type"}}}}

// provisioners lists those of the last override that has any.
func provisioners(block *config.Block) []result.Provisioner {
	found := []result.Provisioner{}
	for _, body := range slices.Backward(block.Bodies) {
		content, _, _ := body.PartialContent(provisionerBlocks) // Terraform reports what is wrong
		for _, parsed := range content.Blocks {
			written, when := config.NewBlock(parsed), "create"
			if attr := written.Attribute("when"); attr != nil && (hcl.ExprAsKeyword(attr.Expr) == "destroy" || written.String("when") == "destroy") {
				when = "destroy"
			}
			found = append(found, result.Provisioner{Type: parsed.Labels[0], When: when})
		}
		if len(found) > 0 {
			break
		}
	}
	return found
}
