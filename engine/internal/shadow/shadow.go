// Package shadow writes copies of a component's modules that the ordinary CLI
// plans as Stacks would, and maps places in them back to the user's files.
//
// The copies are made by editing bytes, so all that is not edited stays as written.
package shadow

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"

	"github.com/stackgate/stackgate/engine/internal/stack"
	"github.com/stackgate/stackgate/engine/internal/standin"
	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// Added starts the name of every file, resource, local and output that a copy
// adds. It is drawn for each process, so no configuration or state can have it.
var Added = "stackgate_" + strings.ToLower(rand.Text())

// Options says how to copy a tree of modules.
type Options struct {
	// ModulePath gives the value of path.module for a module's directory.
	ModulePath func(dir string) string
	// WriteSource gives a provider's source as the root module has it.
	WriteSource func(source string) string
	// Installed reports whether the stack has a provider.
	Installed func(source string) bool
	// PlanTime is what plantimestamp gives, in every batch alike.
	PlanTime time.Time
	// Workspace is the value of terraform.workspace, which is an error when this is empty.
	Workspace string
	// Widened holds the blocks whose count or for_each is unknown, such as "module.a.aws_vpc.b".
	Widened map[string]bool
	// OneConfiguration makes every resource use its provider's default
	// configuration, and drops provider blocks. The stand-in needs no more.
	OneConfiguration bool
	// IgnoreConditions makes all preconditions and postconditions hold, as before a destruction.
	IgnoreConditions bool
	// Imports are the root module's import blocks to keep.
	Imports []*config.Block
	// ChildImports leaves those of the other modules where they are, as Terraform 1.16 allows.
	ChildImports bool
	// Ask, if set, says whether a data block gets an answer from the sink. ModuleKeys tells the sink in which module instance.
	Ask        func(*config.Tree, *config.Resource) (Question, bool)
	ModuleKeys bool
	// Anchor, if set, is the directory at which relative paths start, in place of Terraform's.
	Anchor string
	// Unit, if set, is what each module tells the stand-in that it is part of.
	Unit string
}

// Copy is a tree of modules, as written for one unit.
type Copy struct {
	// Modules lists the copies, the root first.
	Modules []Module
	Imports []Import
	// Sources lists the providers that the copies declare, with repeats.
	Sources []string
	// Diagnostics holds what Stacks would refuse and the CLI would not.
	Diagnostics hcl.Diagnostics

	options Options
	root    *config.Tree
	files   map[string]*editedFile
}

// Module is one copied module.
type Module struct {
	// Path lists the calls that lead to it, and Source is what the last one says.
	Path        []string
	Source, Dir string
}

// Write copies a tree into an absolute directory. Each call gets a copy of its
// own, so that a file's path tells which unit and call a diagnostic is about.
func Write(root *config.Tree, dir string, options Options) (*Copy, error) {
	c := &Copy{options: options, root: root, files: map[string]*editedFile{}}
	for module := range root.All() {
		copied := Module{Path: module.Path(), Source: source(module.Call), Dir: filepath.Join(dir, strconv.Itoa(len(c.Modules)))}
		c.Modules = append(c.Modules, copied)
		if err := c.write(module, copied.Dir); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// source is a call's source in the copy. Terraform compares it with its list
// of installed modules after tidying it, so only a tidy local path can stay.
func source(call *config.Call) string {
	if call != nil && config.IsLocal(call.Source) && !strings.Contains(call.Source, `\`) {
		if tidy := path.Clean(call.Source); call.Source == "./"+tidy && !strings.HasPrefix(tidy, "..") || call.Source == tidy {
			return call.Source
		}
	}
	return "./module"
}

func (c *Copy) write(module *config.Tree, dir string) error {
	m := &moduleEditor{Copy: c, module: module, byName: map[string]*editedFile{}}
	for _, file := range module.Files {
		m.byName[file.Name] = &editedFile{File: file, module: module}
	}
	m.findQuestions()
	m.replaceReferences()
	added := m.requirements() + m.liftImports() + m.widenBlocks() + m.answers()
	m.editBlocks()
	if c.options.IgnoreConditions {
		m.ignoreConditions()
	}

	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	for _, file := range m.byName {
		name := filepath.Base(file.Path)
		c.files[filepath.Join(dir, name)] = file
		if err := os.WriteFile(filepath.Join(dir, name), file.text(0, len(file.Bytes)), 0o600); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(dir, Added+".tf"), []byte(added), 0o600)
}

// moduleEditor edits the files of one module.
type moduleEditor struct {
	*Copy
	module *config.Tree
	byName map[string]*editedFile
	// questions holds the data blocks that get an answer, by address.
	questions map[string]Question
}

func (m *moduleEditor) file(r hcl.Range) *editedFile { return m.byName[r.Filename] }

func (m *moduleEditor) editBlocks() {
	removed := slices.Clone(m.module.Settings)
	if m.module.Parent == nil || !m.options.ChildImports {
		removed = append(removed, m.module.Imports...)
	}
	for _, p := range m.module.Providers {
		removed = append(removed, p.Block)
	}
	for _, block := range removed {
		m.removeEverywhere(block)
	}
	for _, resource := range m.module.Resources {
		if attr := resource.Attribute("provider"); attr != nil && m.options.OneConfiguration {
			file := m.file(attr.Range)
			file.replace(attr.Expr.Range(), file.keyword(resource.Provider.Name))
		}
	}
	for _, call := range m.module.Calls {
		if attr := call.Attribute("source"); attr != nil && source(call) != call.String("source") {
			m.file(attr.Range).replace(attr.Expr.Range(), strconv.Quote(source(call)))
		}
		m.removeAttribute(call.Block, "version")
		if m.options.OneConfiguration {
			m.removeAttribute(call.Block, "providers")
		}
	}
}

func (m *moduleEditor) ignoreConditions() {
	holders := slices.Collect(maps.Values(m.module.Outputs))
	for _, resource := range m.module.Resources {
		holders = append(holders, resource.Blocks("lifecycle")...)
	}
	for _, holder := range holders {
		for _, rule := range slices.Concat(holder.Blocks("precondition"), holder.Blocks("postcondition")) {
			if attr := rule.Attribute("condition"); attr != nil {
				file := m.file(attr.Range)
				file.setExpression(attr, "true ? true : "+file.native(attr.Expr))
			}
		}
	}
}

// removeEverywhere takes out a block and its overrides.
func (m *moduleEditor) removeEverywhere(block *config.Block) {
	for _, keyword := range block.Keywords {
		m.file(keyword).removeBlock(keyword)
	}
}

func (m *moduleEditor) removeAttribute(block *config.Block, name string) {
	for _, body := range block.Bodies {
		if attr := (&config.Block{Bodies: []hcl.Body{body}}).Attribute(name); attr != nil {
			m.file(attr.Range).removeAttribute(attr)
		}
	}
}

// requirements replaces the module's terraform blocks. It names every provider
// as the root does, and declares the slots that the module leaves implied.
func (m *moduleEditor) requirements() string {
	sources, aliases := map[string]string{}, map[string][]string{}
	for name, required := range m.module.Required {
		// A provider that is only declared need not be in the stack at all.
		if m.options.Installed(required.Source) {
			sources[name], aliases[name] = required.Source, slices.Clone(required.Aliases)
			m.Sources = append(m.Sources, required.Source)
		}
	}
	for _, resource := range m.module.Resources {
		sources[resource.Provider.Name] = m.module.ProviderSource(resource.Provider.Name)
	}
	if m.module.Parent == nil {
		for _, slot := range stack.Slots(m.module) {
			sources[slot.Name], aliases[slot.Name] = slot.Source, append(aliases[slot.Name], slot.Alias)
		}
	}
	var out bytes.Buffer
	out.WriteString("terraform {\nrequired_providers {\n")
	if len(m.questions) > 0 {
		fmt.Fprintf(&out, "%s = { source = %q }\n", sinkName, standin.SinkSource)
	}
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		fmt.Fprintf(&out, "%s = {\nsource = %s\nconfiguration_aliases = [", name, values.Quote(m.options.WriteSource(sources[name])))
		for _, alias := range slices.Compact(slices.Sorted(slices.Values(aliases[name]))) {
			if alias != "" && !m.options.OneConfiguration {
				fmt.Fprintf(&out, "%s.%s,", name, alias)
			}
		}
		out.WriteString("]\n}\n")
	}
	out.WriteString("}\n")
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		if m.options.Unit != "" && sources[name] != config.BuiltinProvider {
			fmt.Fprintf(&out, "provider_meta %q {\n%s = %q\n}\n", name, standin.UnitArgument, m.options.Unit)
		}
	}
	out.WriteString("}\n")
	return out.String()
}

// Place is somewhere in the user's files.
type Place struct {
	Module *config.Tree
	// Range has a file name, line and offset.
	Range hcl.Range
}

// Origin maps an offset in a copied file, given by absolute path, to the user's file.
func (c *Copy) Origin(path string, offset int) (Place, bool) {
	file := c.files[path]
	if file == nil {
		return Place{}, false
	}
	pos := hcl.Pos{Byte: file.original(offset)}
	pos.Line = 1 + bytes.Count(file.Bytes[:pos.Byte], []byte("\n"))
	return Place{file.module, hcl.Range{Filename: file.Name, Start: pos, End: pos}}, true
}

// Names lists each name in the copy followed by the one to show, for a strings.Replacer.
func (c *Copy) Names() []string {
	var pairs []string
	for _, path := range slices.Backward(slices.Sorted(maps.Keys(c.files))) {
		pairs = append(pairs, path, c.files[path].Name)
	}
	return append(pairs, Added, "stackgate")
}
