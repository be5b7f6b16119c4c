package discover

import (
	"context"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"golang.org/x/sync/errgroup"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/engine/stack"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// directory is the little that discovery keeps of a directory's files.
type directory struct {
	// stack and module say which kinds of file it has.
	stack, module bool
	// ownRoot is set when it declares resources or calls that its own stack does not use.
	ownRoot bool
	// declares is set when it has resources, module calls or components.
	declares bool
	// backend is set when it says where its state is kept, as only a root can.
	backend bool
	// calls and testHelpers hold the real paths of local modules.
	calls, testHelpers []string
	// opaque is set when there may be calls that could not be read.
	opaque    bool
	reads     reads
	variables []string
}

func (d *directory) kinds() []engine.Kind {
	switch {
	case d.stack && d.ownRoot:
		return []engine.Kind{engine.Root, engine.Stack}
	case d.stack:
		return []engine.Kind{engine.Stack}
	default:
		return []engine.Kind{engine.Root}
	}
}

func (t *Tree) dir(path string) *directory {
	if t.dirs[path] == nil {
		t.dirs[path] = t.load(path)
	}
	return t.dirs[path]
}

// read loads many directories at once, since parsing is most of discovery's cost.
func (t *Tree) read(ctx context.Context, paths []string) {
	loaded := make([]*directory, len(paths))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, path := range paths {
		if loaded[i] = t.dirs[path]; loaded[i] != nil {
			continue
		}
		group.Go(func() error {
			// If ctx has ended or the parser panics, planning will report it.
			loaded[i] = &directory{opaque: true}
			defer func() { _ = recover() }()
			if ctx.Err() == nil {
				loaded[i] = t.load(path)
			}
			return nil
		})
	}
	_ = group.Wait()
	for i, path := range paths {
		t.dirs[path] = loaded[i]
	}
}

func isTest(name string) bool {
	return strings.HasSuffix(name, ".tftest.hcl") || strings.HasSuffix(name, ".tofutest.hcl")
}

var (
	moduleBlocks = []hcl.BlockHeaderSchema{{Type: "module", LabelNames: []string{"name"}}, {Type: "resource", LabelNames: []string{"type", "name"}}}
	stackBlocks  = []hcl.BlockHeaderSchema{{Type: "component", LabelNames: []string{"name"}}, {Type: "stack", LabelNames: []string{"name"}}, {Type: "removed"}}
)

// load takes Terraform's files and OpenTofu's together, as the binary is not known yet.
func (t *Tree) load(path string) *directory {
	files, diags := t.loader.ReadDir(path, func(name string) bool { return IsConfig(name) || config.IsVarFile(name) })
	d := &directory{opaque: diags.HasErrors()}
	for _, diag := range diags {
		if diag.Subject != nil {
			d.note(filepath.Base(diag.Subject.Filename))
		}
	}
	for _, file := range files {
		name := filepath.Base(file.Path)
		d.note(name)
		d.reads.scan(file.File, file.Path)
		for _, variable := range blocks(file.Body, hcl.BlockHeaderSchema{Type: "variable", LabelNames: []string{"name"}}) {
			d.variables = append(d.variables, variable.Labels[0])
		}
		switch {
		case stack.IsFile(name):
			declared := blocks(file.Body, stackBlocks...)
			d.declares = d.declares || len(declared) > 0
			d.addCalls(path, declared)
		case config.IsFile(name):
			declared := blocks(file.Body, moduleBlocks...)
			d.ownRoot = d.ownRoot || len(declared) > 0
			d.backend = d.backend || hasBackend(file.Body)
			d.addCalls(path, declared.OfType("module"))
		}
	}
	d.declares = d.declares || d.ownRoot
	d.ownRoot = d.ownRoot && !slices.Contains(d.calls, path)
	if d.module {
		d.testHelpers = t.testHelpers(path)
	}
	return d
}

func hasBackend(body hcl.Body) bool {
	return slices.ContainsFunc(blocks(body, hcl.BlockHeaderSchema{Type: "terraform"}), func(settings *hcl.Block) bool {
		return len(blocks(settings.Body, hcl.BlockHeaderSchema{Type: "backend", LabelNames: []string{"type"}}, hcl.BlockHeaderSchema{Type: "cloud"})) > 0
	})
}

func (d *directory) note(fileName string) {
	d.stack = d.stack || stack.IsFile(fileName)
	d.module = d.module || config.IsFile(fileName)
}

func (d *directory) addCalls(path string, calls hcl.Blocks) {
	for _, call := range calls {
		source := config.NewBlock(call).Attribute("source")
		if source == nil {
			continue // an override, or a mistake that planning reports
		}
		value, diags := source.Expr.Value(&hcl.EvalContext{})
		if diags.HasErrors() || value.Type() != cty.String || value.IsNull() {
			d.opaque = true
			continue
		}
		written := strings.ReplaceAll(value.AsString(), `\`, "/")
		if !config.IsLocal(written) && written != "." && written != ".." {
			continue
		}
		callee := filepath.Join(path, filepath.FromSlash(written))
		d.calls = append(d.calls, realPath(callee))
		d.reads.addLink(callee)
	}
}

// testHelpers returns the modules that exist for terraform test to run.
func (t *Tree) testHelpers(path string) []string {
	var helpers directory
	for _, dir := range []string{path, filepath.Join(path, "tests")} {
		files, _ := t.loader.ReadDir(dir, isTest)
		for _, file := range files {
			for _, run := range blocks(file.Body, hcl.BlockHeaderSchema{Type: "run", LabelNames: []string{"name"}}) {
				helpers.addCalls(path, blocks(run.Body, hcl.BlockHeaderSchema{Type: "module"}))
			}
		}
	}
	// A test may also run an example or a real root, which stay targets.
	return slices.DeleteFunc(helpers.calls, func(helper string) bool { return !fspath.Within(filepath.Join(path, "tests"), helper) })
}

func blocks(body hcl.Body, wanted ...hcl.BlockHeaderSchema) hcl.Blocks {
	content, _, _ := body.PartialContent(&hcl.BodySchema{Blocks: wanted})
	return content.Blocks
}
