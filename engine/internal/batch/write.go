package batch

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/internal/shadow"
	"github.com/stackgate/stackgate/engine/internal/stack"
	"github.com/stackgate/stackgate/engine/internal/state"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
)

const (
	rootFile  = "stackgate.tf"
	stateFile = "terraform.tfstate"
	// overflowFile holds the secrets for which the environment has no room.
	overflowFile = "stackgate.auto.tfvars"
)

// Omitted reports whether a file has to be left out of the Runner's directory,
// because Terraform would take it for part of the generated root.
func Omitted(name string) bool {
	return config.IsFile(name) || config.IsVarFile(name) || name == config.LockFile || name == ".stackgate" || strings.HasPrefix(name, stateFile)
}

// installedModule is an entry of the modules.json that init would write.
// Writing it here spares a process for each batch.
type installedModule struct {
	Key, Source, Dir string
}

func (a *attempt) write() error {
	a.root = newRootModule(a.Planner, a.jobs[0].StandIn)
	a.copies = make([]*shadow.Copy, len(a.jobs))
	modules := []installedModule{{Dir: "."}}
	var resources []state.Resource
	for i, job := range a.jobs {
		resources = append(resources, a.priorState(i)...)
		if !job.configured() {
			a.root.removal(i, job)
			continue
		}
		copied, err := shadow.Write(job.Module, filepath.Join(a.dir, callName(i)), a.shadowOptions(i))
		if err != nil {
			return err
		}
		for _, d := range hclfile.Diagnostics(copied.Diagnostics) {
			job.report(d)
		}
		for _, module := range copied.Modules {
			key := strings.Join(append([]string{callName(i)}, module.Path...), ".")
			modules = append(modules, installedModule{key, module.Source, module.Dir})
		}
		a.copies[i] = copied
		a.root.call(i, job, copied)
	}
	manifest, manifestErr := json.Marshal(map[string][]installedModule{"Modules": modules})
	prior, priorErr := state.Encode(resources)
	return errors.Join(manifestErr, priorErr,
		os.Mkdir(filepath.Join(a.dir, "modules"), 0o700),
		os.WriteFile(filepath.Join(a.dir, "modules", "modules.json"), manifest, 0o600),
		os.WriteFile(filepath.Join(a.Runner.Dir, stateFile), prior, 0o600),
		os.WriteFile(filepath.Join(a.Runner.Dir, overflowFile), a.root.overflow.Bytes(), 0o600),
		os.WriteFile(filepath.Join(a.Runner.Dir, rootFile), a.root.bytes(), 0o600))
}

func (a *attempt) shadowOptions(i int) shadow.Options {
	job, own := a.jobs[i], a.jobs[i].planner
	options := shadow.Options{
		ModulePath: own.modulePath, WriteSource: a.writeSource, Workspace: own.Subjects.Workspace,
		Installed: func(source string) bool { return own.Providers[source] != nil || source == config.BuiltinProvider },
		PlanTime:  own.PlanTime, Widened: job.widened, OneConfiguration: job.StandIn,
		Ask: a.ask(job), ModuleKeys: job.StandIn && job.Facts.NameModuleInstances(),
		// In destroy mode Terraform ignores them itself.
		IgnoreConditions: job.Fate == stack.Destroy && !job.Destroys(),
	}
	if a.shared {
		options.Anchor, options.Unit = own.Runner.Dir, callName(i)
	}
	// The stand-in has nothing to import from, so it plans such a resource as new.
	if !job.StandIn && job.Fate == stack.Keep {
		options.Imports = slices.DeleteFunc(slices.Clone(job.Module.Imports), job.skipsImport)
		options.ChildImports = !a.Runner.Binary.OpenTofu && a.Runner.Binary.AtLeast("1.16")
	}
	return options
}

// modulePath is relative, so that it is the same in every checkout.
func (p *Planner) modulePath(dir string) string {
	if !fspath.Within(p.Runner.Dir, dir) { // downloads are in the mirror already
		dir = p.Mirror.Path(dir)
	}
	return fspath.Name(p.Runner.Dir, dir)
}

func (p *Planner) writeSource(source string) string {
	return cmp.Or(p.Written[source], config.ShortSource(source))
}
