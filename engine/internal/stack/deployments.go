package stack

import (
	"github.com/hashicorp/hcl/v2"

	"github.com/stackgate/stackgate/engine/internal/eval"
	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// DefaultDeployment is the one deployment of a stack that declares none.
const DefaultDeployment = "default"

type deploymentFiles struct {
	order  []string
	locals map[string]*hcl.Attribute
	// blocks is keyed as blocks are referred to: "identity_token.aws", "store.varset.x".
	blocks map[string]*config.Block
}

func loadDeployments(loader *config.Loader, dir string) (*deploymentFiles, hcl.Diagnostics) {
	files, diags := loader.Deployments(dir)
	found := &deploymentFiles{locals: map[string]*hcl.Attribute{}, blocks: map[string]*config.Block{}}
	d := &decoder{diags: diags, declared: config.Declared{}}
	for _, block := range files.Blocks {
		found.blocks[block.Address()] = block
		switch block.Type {
		case "deployment":
			found.order = append(found.order, block.Labels[0])
		case "locals":
			d.locals(block, found.locals)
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

// CollectSecrets records the constants that any deployment gives to secret variables,
// whether or not it is planned: a fix's diff may show their lines.
func (s *Stack) CollectSecrets(secrets *result.Secrets) {
	for _, block := range s.deployments.blocks {
		inputs := expression(block, "inputs")
		if inputs == nil || block.Type != "deployment" {
			continue
		}
		pairs, _ := hcl.ExprMap(inputs)
		for _, pair := range pairs {
			key, _ := pair.Key.Value(nil)
			name, _ := eval.Text(key)
			if variable := s.root.variables[name]; variable != nil {
				values.CollectWritten(secrets, pair.Value, variable.Sensitive || variable.Ephemeral)
			}
		}
	}
}
