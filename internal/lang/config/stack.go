package config

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/stackgate/stackgate/internal/hclfile"
)

var (
	componentFile = schema("language", "required_providers", "provider type name", "component name", "stack name",
		"variable name", "locals", "output name", "removed")
	componentBlocks = map[string]*hcl.BodySchema{
		"provider":   schema("for_each", "config"),
		"component":  schema("source* version for_each inputs providers depends_on"),
		"stack":      schema("source* version for_each inputs depends_on"),
		"variable":   schema("type* default description sensitive ephemeral", "validation"),
		"validation": schema("condition* error_message*"),
		"output":     schema("type* value description sensitive ephemeral"),
		"removed":    schema("from* source* version for_each providers inputs", "lifecycle"),
		"lifecycle":  schema("destroy"),
	}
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

// StackFiles is the component files, or the deployment files, of one directory.
// No other program checks them, so they are read strictly.
type StackFiles struct {
	Files []*File
	// Blocks are the well-formed blocks in the order written. There are none if a file does not parse.
	Blocks []*Block
	// written has the faulty blocks too, so that a slip in a component does not make its module a target.
	written []*Block
}

// Components loads the component files of an absolute directory.
func (l *Loader) Components(dir string) (*StackFiles, hcl.Diagnostics) {
	return once(l, dir, "components", func() (*StackFiles, hcl.Diagnostics) {
		return l.stackFiles(dir, isComponentFile, componentFile, componentBlocks)
	})
}

// Deployments loads the deployment files of an absolute directory.
func (l *Loader) Deployments(dir string) (*StackFiles, hcl.Diagnostics) {
	return once(l, dir, "deployments", func() (*StackFiles, hcl.Diagnostics) {
		return l.stackFiles(dir, isDeploymentFile, deploymentFile, deploymentBlocks)
	})
}

func (l *Loader) stackFiles(dir string, wanted func(string) bool, top *hcl.BodySchema, inner map[string]*hcl.BodySchema) (*StackFiles, hcl.Diagnostics) {
	files, unparsed := l.ReadDir(dir, wanted)
	s, declared, diags := &StackFiles{Files: files}, Declared{}, unparsed
	for _, file := range files {
		content, more := file.Body.Content(top)
		diags = diags.Extend(more)
		if language := content.Attributes["language"]; language != nil && hcl.ExprAsKeyword(language.Expr) != "TFStack2023" {
			diags = diags.Extend(hclfile.Errorf(language.Range, "Invalid language edition", "The only edition is the keyword TFStack2023."))
		}
		for _, parsed := range content.Blocks {
			block, problems := NewBlock(parsed), checkBlock(parsed, inner)
			if len(block.Labels) > 0 {
				problems = problems.Extend(declared.Add(block.Address(), block.Range))
			}
			if s.written, diags = append(s.written, block), diags.Extend(problems); len(problems) == 0 {
				s.Blocks = append(s.Blocks, block)
			}
		}
	}
	if unparsed.HasErrors() {
		s.Blocks, diags = nil, unparsed
	}
	return s, diags
}

func checkBlock(block *hcl.Block, schemas map[string]*hcl.BodySchema) hcl.Diagnostics {
	var diags hcl.Diagnostics
	if i := slices.IndexFunc(block.Labels, func(l string) bool { return !hclsyntax.ValidIdentifier(l) }); i >= 0 {
		diags = hclfile.Errorf(block.LabelRanges[i], "Invalid name",
			"%q must start with a letter or underscore, and hold only letters, digits, underscores and hyphens.", block.Labels[i])
	}
	if expected := schemas[block.Type]; expected != nil {
		content, more := block.Body.Content(expected)
		if block.Type == "provider" {
			offerConfigBlock(more)
		}
		diags = diags.Extend(more)
		for _, inner := range content.Blocks {
			diags = diags.Extend(checkBlock(inner, schemas))
		}
	}
	return diags
}

// offerConfigBlock explains the commonest slip of those who come from .tf files.
func offerConfigBlock(diags hcl.Diagnostics) {
	for _, d := range diags {
		if d.Summary == "Unsupported argument" || d.Summary == "Unsupported block type" {
			d.Detail += " In a stack, a provider's own settings go inside config { }."
		}
	}
}

// Declared holds where each name was first declared.
type Declared map[string]hcl.Range

// Add reports a name that is taken.
func (d Declared) Add(name string, at hcl.Range) hcl.Diagnostics {
	if first, taken := d[name]; taken {
		return hclfile.Errorf(at, "Duplicate declaration", "%s is already declared at %s:%d. Rename or remove one.", name, first.Filename, first.Start.Line)
	}
	d[name] = at
	return nil
}
