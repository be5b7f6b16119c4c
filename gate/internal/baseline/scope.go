package baseline

import (
	"maps"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/stackgate/stackgate/engine/stack"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// scope is a module, stack or deployment file, in the place where it is called.
// Planning has already reported whatever is wrong with its files.
type scope struct {
	loader *config.Loader
	// address has no keys, and starts at the deployment.
	address string
	// module is empty for a remote source, which is not at hand.
	module *config.Module
	// parent and call are nil at the top.
	parent *scope
	call   *config.Block
	inner  map[string]*scope
}

// topScope is that of a plain root if deployment is empty, and else of a stack.
func topScope(side Side, deployment string) *scope {
	loader := &config.Loader{WorkDir: side.WorkDir, Repository: side.Repository, OpenTofu: true}
	dir := filepath.Join(side.WorkDir, side.Plan.Target)
	if deployment == "" {
		module, _ := loader.Module(dir)
		return &scope{loader: loader, module: module}
	}
	top := &scope{loader: loader, module: asModule(loader, dir, isStackFile), parent: &scope{loader: loader, module: asModule(loader, dir, isDeploymentFile)}}
	if call := top.parent.module.Calls[deployment]; call != nil {
		top.call = call.Block
	}
	return top
}

func isDeploymentFile(name string) bool {
	return stack.IsFile(name) && strings.Contains(name, ".tfdeploy.")
}
func isStackFile(name string) bool { return stack.IsFile(name) && !isDeploymentFile(name) }

var stackSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
	{Type: "locals"}, {Type: "output", LabelNames: []string{"name"}}, {Type: "deployment", LabelNames: []string{"name"}},
	{Type: "variable", LabelNames: []string{"name"}}, {Type: "component", LabelNames: []string{"name"}}, {Type: "stack", LabelNames: []string{"name"}},
}}

// asModule reads a stack's files for what they have in common with a module's.
func asModule(loader *config.Loader, dir string, wanted func(string) bool) *config.Module {
	m := &config.Module{
		Dir: dir, Locals: hcl.Attributes{}, Outputs: map[string]*config.Block{},
		Variables: map[string]*config.Variable{}, Calls: map[string]*config.Call{},
	}
	m.Files, _ = loader.ReadDir(dir, wanted)
	for _, file := range m.Files {
		content, _, _ := file.Body.PartialContent(stackSchema)
		for _, parsed := range content.Blocks {
			switch block := config.NewBlock(parsed); block.Type {
			case "locals":
				maps.Copy(m.Locals, block.Attributes())
			case "variable":
				m.Variables[block.Labels[0]] = &config.Variable{Block: block}
			case "output":
				m.Outputs[block.Labels[0]] = block
			case "deployment":
				m.Calls[block.Labels[0]] = &config.Call{Block: block}
			default:
				m.Calls[block.Type+"."+block.Labels[0]] = &config.Call{Block: block, Source: constant(block.Attribute("source"))}
			}
		}
	}
	return m
}

func constant(attr *hcl.Attribute) string {
	if attr == nil {
		return ""
	}
	return keyOf(attr.Expr)
}

// enter returns the scope of a module call, component or embedded stack, or nil.
func (s *scope) enter(kind address.Kind, name string) *scope {
	step := string(kind) + "." + name
	if inner, ok := s.inner[step]; ok {
		return inner
	}
	call := s.module.Calls[step]
	if kind == address.Module {
		call = s.module.Calls[name]
	}
	if call == nil {
		return nil
	}
	inner := &scope{loader: s.loader, address: address.Join(s.address, step), module: &config.Module{}, parent: s, call: call.Block}
	switch dir := filepath.Join(s.module.Dir, strings.ReplaceAll(call.Source, `\`, "/")); {
	case !config.IsLocal(call.Source):
	case kind == address.Stack:
		inner.module = asModule(s.loader, dir, isStackFile)
	default:
		inner.module, _ = s.loader.Module(dir)
	}
	if s.inner == nil {
		s.inner = map[string]*scope{}
	}
	s.inner[step] = inner
	return inner
}

// holding returns the scope that declares a resource, or the nearest one around it.
func (s *scope) holding(resource address.Address) *scope {
	for _, step := range resource.Parent() {
		inner := s.enter(step.Kind, step.Name)
		if inner == nil {
			break
		}
		s = inner
	}
	return s
}

func (s *scope) remote() bool { return s.module.Dir == "" }

func (s *scope) source(expr hcl.Expression) []byte {
	for _, file := range s.module.Files {
		if file.Name == expr.Range().Filename {
			return expr.Range().SliceBytes(file.Bytes)
		}
	}
	return nil
}
