package stack

import (
	"github.com/hashicorp/hcl/v2"

	"github.com/stackgate/stackgate/internal/lang/config"
)

// DefaultDeployment is the one deployment of a stack that declares none.
const DefaultDeployment = "default"

var (
	deploymentFile = schema("", "deployment name", "identity_token name", "store type name", "locals", "upstream_input name",
		"publish_output name", "deployment_group name", "deployment_auto_approve name", "orchestrate type name")
	// The blocks that only matter to HCP's approvals are not looked into.
	deploymentBlocks = map[string]*hcl.BodySchema{
		"deployment":     schema("inputs destroy import migrate deployment_group"),
		"identity_token": schema("audience*"),
		"store":          schema("id name category path"),
		"upstream_input": schema("type* source*"),
	}
)

type deploymentFiles struct {
	order  []string
	locals map[string]*hcl.Attribute
	// blocks is keyed as blocks are referred to: "identity_token.aws", "store.varset.x".
	blocks map[string]*config.Block
}

func loadDeployments(loader *config.Loader, dir string) (*deploymentFiles, hcl.Diagnostics) {
	files, diags := loader.ReadDir(dir, isDeploymentFile)
	if diags.HasErrors() {
		return nil, diags
	}
	found := &deploymentFiles{locals: map[string]*hcl.Attribute{}, blocks: map[string]*config.Block{}}
	d := &decoder{declared: map[string]hcl.Range{}}
	for _, file := range files {
		content, diags := file.Body.Content(deploymentFile)
		d.diags = d.diags.Extend(diags)
		for _, block := range d.blocks(content, deploymentBlocks) {
			name := block.Type
			for _, label := range block.Labels {
				name += "." + label
			}
			found.blocks[name] = block
			switch block.Type {
			case "deployment":
				found.order = append(found.order, block.Labels[0])
			case "locals":
				d.locals(block, found.locals)
			}
		}
	}
	if len(found.order) == 0 {
		found.order = []string{DefaultDeployment}
	}
	return found, d.diags
}

// Deployments names the deployments of the stack in an absolute directory, in the order written.
func Deployments(loader *config.Loader, dir string) ([]string, hcl.Diagnostics) {
	found, diags := loadDeployments(loader, dir)
	if diags.HasErrors() {
		return nil, diags
	}
	return found.order, diags
}

// Deployments names the stack's deployments, in the order written.
func (s *Stack) Deployments() []string { return s.deployments.order }
