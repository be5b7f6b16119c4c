package stack

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
)

const maxEmbedding = 20

// Load reads the stack in an absolute directory, with its embedded stacks and
// modules. With a nil download, remote sources are left unread.
//
// The stack is nil if its own files have errors. A module with errors only
// fails the components that use it.
func Load(loader *config.Loader, dir string, download config.Download) (*Stack, hcl.Diagnostics) {
	l := &stackLoader{loader: loader, download: download, configs: map[string]*componentFiles{}}
	root := l.config(dir, hcl.Range{Filename: loader.Name(dir)}, nil, false)
	deployments, diags := loadDeployments(loader, dir)
	l.diags = l.diags.Extend(diags)
	if root != nil {
		l.checkRootOutputs(root)
	}
	if l.diags.HasErrors() {
		return nil, l.diags.Extend(l.moduleDiags)
	}
	return &Stack{root: root, deployments: deployments}, l.diags.Extend(l.moduleDiags)
}

type stackLoader struct {
	loader             *config.Loader
	download           config.Download
	configs            map[string]*componentFiles
	diags, moduleDiags hcl.Diagnostics
}

// config loads a directory once. above lists the stacks that embed it.
func (l *stackLoader) config(dir string, at hcl.Range, above []string, downloaded bool) *componentFiles {
	if slices.Contains(above, dir) || len(above) > maxEmbedding {
		l.diags = l.diags.Extend(hclfile.Errorf(at, "Stacks are embedded too deeply",
			"A stack cannot embed itself, and embedding goes at most %d deep. Change this source.", maxEmbedding))
		return nil
	}
	if c, loaded := l.configs[dir]; loaded {
		return c
	}
	l.configs[dir] = nil
	files, diags := l.loader.Components(dir)
	if len(files.Files) == 0 {
		if !diags.HasErrors() {
			diags = hclfile.Errorf(at, "No component files", "%s has no *.tfcomponent.hcl file, so it is not a stack.", l.loader.Name(dir))
		}
		l.diags = l.diags.Extend(diags)
		return nil
	}
	c, more := decodeConfig(dir, files)
	if diags = diags.Extend(more); !diags.HasErrors() {
		diags = diags.Extend(c.check())
	}
	if l.diags = l.diags.Extend(diags); diags.HasErrors() {
		return nil
	}
	c.downloaded = downloaded
	for _, block := range c.calls() {
		l.follow(c, block, append(above, dir), downloaded)
	}
	l.diags = l.diags.Extend(c.checkRemoved())
	l.configs[dir] = c
	return c
}

func (c *componentFiles) calls() []*call {
	calls := append(sorted(c.components), sorted(c.stacks)...)
	for _, r := range c.removed {
		calls = append(calls, r.call)
	}
	return calls
}

func (c *componentFiles) embeds(block *call) bool {
	return block.Type == "stack" || slices.ContainsFunc(c.removed, func(r *removed) bool { return r.call == block && r.ofStack() })
}

// follow loads what a block's source names.
func (l *stackLoader) follow(c *componentFiles, block *call, above []string, downloaded bool) {
	at := block.Attribute("source").Range
	var fetched config.Package
	var diags hcl.Diagnostics
	switch {
	case config.IsLocal(block.source):
		var dir string
		dir, diags = l.loader.LocalDir(c.dir, block.source, at)
		fetched = config.Package{"": dir}
	case l.download == nil:
		return
	default:
		fetched, diags = l.download(block.source, block.version, at)
		downloaded = true
	}
	switch {
	case diags.HasErrors():
	case c.embeds(block):
		block.embedded = l.config(fetched[""], at, above, downloaded)
	default:
		block.module, diags = l.loader.Download(fetched, downloaded, l.download)
		diags = diags.Extend(checkModule(block, at, diags.HasErrors()))
		block.slots = Slots(block.module)
	}
	block.broken = diags.HasErrors()
	l.moduleDiags = l.moduleDiags.Extend(diags)
}

// checkModule refuses what Stacks refuse in a component's module.
func checkModule(block *call, at hcl.Range, unreadable bool) hcl.Diagnostics {
	if len(block.module.Files) == 0 && !unreadable {
		return hclfile.Errorf(at, "No configuration in the source", "%q holds no .tf file. Correct the source.", block.source)
	}
	var diags hcl.Diagnostics
	report := func(module *config.Tree, where *config.Block, summary, detail string) {
		pos := module.Locator(where, block.Block).Locate("")
		diags = diags.Extend(hclfile.Errorf(hclfile.Line(pos), summary, "%s", detail))
	}
	for module := range block.module.All() {
		for _, p := range module.Providers {
			report(module, p.Block, "Provider block in a component's module",
				"Configure "+p.Name+" in the stack, and pass it in the component's providers argument.")
		}
		for _, v := range sorted(module.Variables) {
			if v.Bool("const", false) {
				report(module, v.Block, "Constant variable in a component's module", "Stacks do not support const. Remove it from "+v.Name+".")
			}
		}
	}
	for _, o := range sorted(block.module.Outputs) {
		if o.Bool("ephemeral", false) {
			report(block.module, o, "Ephemeral output of a component", "A component's own module cannot have ephemeral outputs. Remove "+o.Labels[0]+".")
		}
	}
	return diags
}

func (l *stackLoader) checkRootOutputs(root *componentFiles) {
	for _, o := range sorted(root.outputs) {
		if o.ephemeral {
			l.diags = l.diags.Extend(hclfile.Errorf(o.Range, "Ephemeral output of the root stack", "Only an embedded stack can have ephemeral outputs."))
		}
	}
}

// Requirements lists the required_providers entries of the stack and those that it embeds.
func (s *Stack) Requirements() []*config.Requirement {
	var all []*config.Requirement
	for _, c := range s.configs() {
		all = append(all, sorted(c.required)...)
	}
	return all
}

// Start is the beginning of the stack's first file.
func (s *Stack) Start() hcl.Range { return s.root.first }

func (s *Stack) configs() []*componentFiles {
	all := []*componentFiles{s.root}
	for i := 0; i < len(all); i++ {
		for _, block := range all[i].calls() {
			if block.embedded != nil && !slices.Contains(all, block.embedded) {
				all = append(all, block.embedded)
			}
		}
	}
	return all
}
