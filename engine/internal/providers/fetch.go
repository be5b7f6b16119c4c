package providers

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/stackgate/stackgate/engine/internal/plugin"
	"github.com/stackgate/stackgate/internal/debuglog"
)

// The fields of a schema's cache entry.
const (
	// entryBuild tells apart two builds of one version.
	entryBuild plugin.Field = iota + 1
	entryProtocol
	entrySchema
	entryIdentities
)

func (i *Installer) schema(ctx context.Context, w want, pkg installed, run runner) (*Schema, error) {
	if schema := i.schemas[pkg.File]; schema != nil {
		return schema, nil
	}
	name := filepath.Join("schemas", w.folder(), pkg.Version)
	i.cache.markUsed(name, w.recordName(), filepath.Dir(w.packageName(pkg.Version)))
	build := fmt.Sprint(pkg.File.Size, pkg.File.Modified)
	entry := plugin.Message(i.cache.read(name))
	began, cached := time.Now(), entry.Text(entryBuild) == build
	if !cached {
		if err := run(ctx, func(process *plugin.Process) (err error) {
			entry, err = fetchSchema(ctx, process)
			return err
		}); err != nil {
			return nil, err
		}
		i.cache.write(name, entry.WithText(entryBuild, build))
	}
	schema := NewSchema(w.address.Type, plugin.Protocol(entry.Int(entryProtocol)), entry.Get(entrySchema), entry.Get(entryIdentities))
	i.schemas[pkg.File] = schema
	debuglog.From(ctx).Debug("schema read", "provider", w.address.String(), "version", pkg.Version, "cached", cached, "duration", time.Since(began))
	return schema, nil
}

// runner hands work a provider's process, which stays for later use.
type runner func(ctx context.Context, work func(*plugin.Process) error) error

func (i *Installer) inPool(program plugin.Program) runner {
	return func(ctx context.Context, work func(*plugin.Process) error) error {
		return i.pool.Run(ctx, program, work)
	}
}

// fetchSchema asks the provider itself, at a fraction of the cost of `terraform providers schema`.
func fetchSchema(ctx context.Context, process *plugin.Process) (plugin.Message, error) {
	schema, err := ask(ctx, process, plugin.GetProviderSchema)
	if err != nil {
		return nil, err
	}
	identities, err := ask(ctx, process, plugin.GetResourceIdentitySchemas)
	if err != nil && status.Code(err) != codes.Unimplemented {
		return nil, err
	}
	return plugin.Message{}.WithInt(entryProtocol, uint64(process.Protocol())).With(entrySchema, schema).With(entryIdentities, identities), nil
}

func ask(ctx context.Context, process *plugin.Process, method plugin.Method) (plugin.Message, error) {
	response, err := process.Call(ctx, method, nil)
	if err != nil {
		return nil, err
	}
	return response, method.Err(response)
}
