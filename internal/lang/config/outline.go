package config

import (
	"bytes"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// Outline is the little that choosing targets needs of a directory. It takes
// Terraform's reading and OpenTofu's together, as the program is not known yet.
type Outline struct {
	// Stack and Module say which kinds of file it has.
	Stack, Module bool
	// Resources is set when its module has resources or calls, and Components when its stack has calls.
	Resources, Components bool
	// Backend is set when it says where its state is kept.
	Backend bool
	// Calls are the directories of its local sources, and Tested those of the modules that its tests run.
	Calls, Tested []string
	Variables     []string
	// Opaque is set when there may be calls that could not be read.
	Opaque bool
	// Nested is set when it holds directories or symbolic links.
	Nested bool
	// NamesPaths is false if its files cannot lead Reads out of the root's directory.
	NamesPaths bool
}

// Outline loads every kind of file in an absolute directory.
func (l *Loader) Outline(dir string) *Outline {
	entries, diags := l.list(dir)
	o := &Outline{}
	var files []*File
	var blocks []*Block
	for _, entry := range entries {
		o.Nested = o.Nested || !entry.Type().IsRegular() && !strings.HasPrefix(entry.Name(), ".terraform") || entry.Type() == fs.ModeSymlink
		o.Stack = o.Stack || !entry.IsDir() && IsStackFile(entry.Name())
		o.Module = o.Module || !entry.IsDir() && IsFile(entry.Name())
	}
	for _, openTofu := range []bool{false, true} {
		module, more := l.module(dir, openTofu)
		files, blocks, diags = append(files, module.Files...), append(blocks, module.blocks...), diags.Extend(more)
		if o.Backend = o.Backend || module.Backend != nil; len(module.TofuFiles) == 0 {
			break
		}
	}
	if o.Stack {
		components, more := l.Components(dir)
		deployments, further := l.Deployments(dir)
		files, blocks = slices.Concat(files, components.Files, deployments.Files), append(blocks, components.written...)
		diags = diags.Extend(more).Extend(further)
	}
	varFiles, more := l.ReadDir(dir, IsVarFile)
	o.Opaque = diags.HasErrors() || more.HasErrors()

	climbs := 0 // those that are not in a source
	for _, file := range append(files, varFiles...) {
		climbs += bytes.Count(file.Bytes, []byte(".."))
		o.NamesPaths = o.NamesPaths || slices.ContainsFunc(pathWords, func(word string) bool { return bytes.Contains(file.Bytes, []byte(word)) })
	}
	for _, block := range blocks {
		climbs -= strings.Count(o.add(dir, block), "..")
	}
	o.NamesPaths = o.NamesPaths || climbs != 0
	if o.Opaque {
		o.Calls = append(o.Calls, l.ComputedCalls(dir, nil)...)
	}
	if o.Module {
		o.Tested = l.tested(dir, entries)
	}
	return o
}

// add returns the source, if the block is a call.
func (o *Outline) add(dir string, block *Block) string {
	switch block.Type {
	case "variable":
		o.Variables = append(o.Variables, block.Labels[0])
	case "resource", "module":
		o.Resources = true
	case "component", "stack":
		o.Components = true
	}
	if !isCall(block) {
		o.NamesPaths = o.NamesPaths || block.Attribute("source") != nil
		return ""
	}
	source := block.String("source")
	o.Opaque = o.Opaque || source == ""
	o.Components = o.Components || block.Type == "removed"
	if IsLocal(source + "/") {
		o.Calls = append(o.Calls, JoinSource(dir, source))
	}
	return source
}

// isCall reports whether a block brings in a module or a stack.
func isCall(block *Block) bool {
	return slices.Contains([]string{"module", "component", "stack", "removed"}, block.Type) && block.Attribute("source") != nil
}

func (l *Loader) tested(dir string, entries []fs.DirEntry) []string {
	files, _ := l.ReadDir(dir, isTestFile)
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "tests" }) {
		more, _ := l.ReadDir(filepath.Join(dir, "tests"), isTestFile)
		files = append(files, more...)
	}
	var runs hcl.Blocks
	for _, file := range files {
		runs = append(runs, nested(file.Body, "run", "name")...)
	}
	var run Outline
	for _, block := range runs {
		for _, call := range nested(block.Body, "module") {
			run.add(dir, NewBlock(call))
		}
	}
	return run.Calls
}
