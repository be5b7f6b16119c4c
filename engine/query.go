package engine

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
	"github.com/stackgate/stackgate/engine/internal/terraform"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/funcs"
)

// querySince is the first Terraform that has the query command.
const querySince = "1.14"

// planQuery runs a root's list blocks, and gives each resource that they find as a create.
func (e *Engine) planQuery(ctx context.Context, target Target) *result.Plan {
	return e.inRoot(ctx, target, func(r *root) {
		if !r.canQuery() || !r.load() {
			return
		}
		module, diags := query.Load(r.loader, r.tree.Module)
		if !r.clean(diags) || !r.setVariables(module) || !r.getModules(ctx) || !r.readState(ctx) {
			return
		}
		lists := &config.Tree{Module: module}
		if r.installProviders(ctx, requirements(lists)...) && r.initForQuery(ctx) {
			r.query(ctx, lists)
		}
	})
}

func (r *root) canQuery() bool {
	binary := r.Runner.Binary
	if binary.OpenTofu || !binary.AtLeast(querySince) {
		r.add(result.Errorf(result.Position{}, "No query command",
			"%s %s cannot list resources. Choose Terraform %s or later with --terraform.", binary.Product(), binary.Version, querySince))
		return false
	}
	return true
}

// initForQuery lets Terraform start the installed providers itself, since listing is not relayed.
func (r *root) initForQuery(ctx context.Context) bool {
	plugins := filepath.Join(r.Runner.TempDir, "plugins")
	err := os.Mkdir(plugins, 0o700)
	for source, installed := range r.Providers {
		place := filepath.Join(plugins, source, installed.Version, runtime.GOOS+"_"+runtime.GOARCH)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(place), 0o700), mirror.Link(filepath.Dir(installed.Executable), place))
	}
	return r.succeeded("Cannot write temporary files", err) &&
		r.ran(r.Runner.Init(ctx, terraform.InitOptions{NoBackend: true, PluginDirs: []string{plugins}}))
}

func (r *root) query(ctx context.Context, lists *config.Tree) {
	var log query.Log
	// What was found before a list failed is judged all the same.
	finished := r.ran(r.Runner.Query(ctx, log.Add))
	if finished {
		r.add(log.Check(lists.Module, r.listLimit(lists))...)
	}
	document, err := log.Plan(lists.Module, func(source, resourceType string) *tfjson.Schema {
		if installed := r.Providers[source]; installed != nil {
			return installed.Schema.Resource(resourceType)
		}
		return nil
	})
	if !r.succeeded("Cannot read the query's results", err) {
		return
	}
	plan, err := planjson.Parse(document, r.options.Secrets)
	if !r.succeeded("Cannot read the query's results", err) {
		return
	}
	r.Subjects.Needs.Referrers = false
	for _, found := range r.build(plan, lists).Resources {
		// What points at an existing resource is in no configuration that we have.
		found.ReferrersUnknown = true
	}
}

func (r *root) listLimit(lists *config.Tree) func(*config.Resource, address.Key) (int, bool) {
	module := eval.New(eval.Unit{
		Tree: lists, Variables: r.Subjects.Variables, Workspace: r.Subjects.Workspace,
		Functions: funcs.Options{BaseDir: lists.Dir, Root: r.target.Repository},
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
