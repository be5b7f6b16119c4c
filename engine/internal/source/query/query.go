// Package query runs a root's list blocks, and gives each resource that they find as a create.
package query

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/gocty"

	"github.com/stackgate/stackgate/engine/internal/eval"
	"github.com/stackgate/stackgate/engine/internal/mirror"
	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/internal/query"
	"github.com/stackgate/stackgate/engine/internal/source"
	"github.com/stackgate/stackgate/engine/internal/source/root"
	"github.com/stackgate/stackgate/engine/internal/subjects"
	"github.com/stackgate/stackgate/engine/internal/terraform"
	"github.com/stackgate/stackgate/engine/internal/workdir"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/funcs"
)

// querySince is the first Terraform that has the query command.
const querySince = "1.14"

// Source is the source of queries. A query is valid if its root is.
type Source struct{ root.Source }

// Plan runs the query. No .tofu file makes it OpenTofu's, which has no such command.
func (Source) Plan(ctx context.Context, t *source.Target) *result.Plan {
	return t.AsOneUnit(ctx, source.Setup{}, func(dir *workdir.Dir) (*result.Deployment, source.Diagnostics) {
		if binary := dir.Runner.Binary; binary.OpenTofu || !binary.AtLeast(querySince) {
			return nil, source.Diagnostics{result.Errorf(result.Position{}, "No query command",
				"%s %s cannot list resources. Choose Terraform %s or later with --terraform.", binary.Product(), binary.Version, querySince)}
		}
		d := root.In(t, dir)
		tree, diags := d.Load()
		if diags.Failed() {
			return nil, diags
		}
		module, problems := d.Loader.Query(tree.Module)
		if !diags.Add(hclfile.Diagnostics(problems)...) {
			return nil, diags
		}
		prepared, more := d.Prepare(ctx, tree, module)
		if !diags.Add(more...) || !diags.Add(initialise(ctx, d, prepared.Tree)...) {
			return nil, diags
		}
		deployment, more := list(ctx, d, prepared, module)
		return deployment, append(diags, more...)
	})
}

// initialise lets Terraform start the installed providers itself, since listing is not relayed.
func initialise(ctx context.Context, d root.Dir, tree *config.Tree) source.Diagnostics {
	plugins := filepath.Join(d.Runner.TempDir, "plugins")
	err := os.Mkdir(plugins, 0o700)
	for name, installed := range d.Providers {
		place := filepath.Join(plugins, name, installed.Version, runtime.GOOS+"_"+runtime.GOARCH)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(place), 0o700), mirror.Link(filepath.Dir(installed.Executable), place))
	}
	if err != nil {
		return d.Failure("Cannot write temporary files", err)
	}
	return d.Explain(tree, d.Runner.Init(ctx, terraform.InitOptions{NoBackend: true, PluginDirs: []string{plugins}}))
}

func list(ctx context.Context, d root.Dir, prepared root.Prepared, lists *config.Module) (*result.Deployment, source.Diagnostics) {
	described := d.Describe(prepared)
	described.Tree, described.Needs.Referrers = &config.Tree{Module: lists}, false
	var log query.Log
	// What was found before a list failed is judged all the same.
	diags := d.Explain(prepared.Tree, d.Runner.Query(ctx, log.Add))
	if !diags.Failed() {
		diags.Add(log.Check(lists, listLimit(described))...)
	}
	document, err := log.Plan(lists, func(provider, resourceType string) *tfjson.Schema {
		if installed := d.Providers[provider]; installed != nil {
			return installed.Schema.Resource(resourceType)
		}
		return nil
	})
	var plan *planjson.Plan
	if err == nil {
		plan, err = planjson.Parse(document, described.Secrets)
	}
	if !diags.Add(d.Failure("Cannot read the query's results", err)...) {
		return nil, diags
	}
	deployment := d.Build(plan, described)
	for _, found := range deployment.Units[0].Resources {
		// What points at an existing resource is in no configuration that we have.
		found.ReferrersUnknown = true
	}
	return deployment, diags
}

func listLimit(lists subjects.Unit) func(*config.Resource, address.Key) (int, bool) {
	module := eval.New(eval.Unit{
		Tree: lists.Tree, Variables: lists.Variables, Workspace: lists.Workspace,
		Functions: funcs.Options{BaseDir: lists.BaseDir, Root: lists.Repository},
	})
	return func(list *config.Resource, key address.Key) (limit int, known bool) {
		value, _ := module.Instance(list.Address(), list.Block, key).Value(list.Attribute("limit").Expr).UnmarkDeep()
		if value.IsNull() {
			return query.DefaultLimit, true
		}
		number, err := convert.Convert(value, cty.Number)
		known = err == nil && gocty.FromCtyValue(number, &limit) == nil
		return limit, known
	}
}
