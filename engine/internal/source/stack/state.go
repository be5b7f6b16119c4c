package stack

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/internal/source"
	"github.com/stackgate/stackgate/engine/internal/stack"
	"github.com/stackgate/stackgate/engine/internal/state"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/suggest"
)

const stateSuffix = ".tfstate"

// priorState holds a deployment's resources by their outermost module. It is nil when there is no state.
type priorState map[address.Step][]state.Resource

// checkStateDir makes sure that no state goes unread: that of a renamed deployment is all deletes.
func checkStateDir(t *source.Target, deployments []string) (diags source.Diagnostics) {
	if t.StateDir == "" {
		return nil
	}
	dir := t.Path(t.StateDir)
	entries, err := os.ReadDir(dir)
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		diags.Add(result.Errorf(result.Position{File: t.Loader(false).Name(dir)}, "Cannot read the state folder",
			"%s: %v. --state takes a folder that holds <deployment>.tfstate files.", t.Loader(false).Name(dir), inner.Err))
		return diags
	}
	for _, entry := range entries {
		if name, isState := strings.CutSuffix(entry.Name(), stateSuffix); isState && !slices.Contains(deployments, name) {
			diags.Add(result.Errorf(result.Position{File: stateName(t, name)}, "State for no known deployment",
				"%s was not checked, as the stack has no deployment %q. Rename the file, or keep the deployment with destroy = true. %s",
				stateName(t, name), name, suggest.Hint(name, deployments)))
		}
	}
	return diags
}

func statePath(t *source.Target, deployment string) string {
	return filepath.Join(t.Path(t.StateDir), deployment+stateSuffix)
}

func stateName(t *source.Target, deployment string) string {
	return t.Loader(false).Name(statePath(t, deployment))
}

func readState(t *source.Target, deployment string) (priorState, source.Diagnostics) {
	path := statePath(t, deployment)
	if _, err := os.Lstat(path); t.StateDir == "" || errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var resources []state.Resource
	err := errors.New("it is a symbolic link that leads outside the repository")
	if !t.Loader(false).Escapes(path) {
		resources, err = state.Read(path, t.Secrets)
	}
	if err != nil {
		problem := result.Errorf(result.Position{File: stateName(t, deployment)}, "Cannot read the state",
			"%s: %v. Replace it with a whole version 4 state file.", stateName(t, deployment), err)
		problem.Deployment = deployment
		return nil, source.Diagnostics{problem}
	}
	prior := priorState{}
	for _, r := range resources {
		prior[r.Module[0]] = append(prior[r.Module[0]], r)
	}
	return prior, nil
}

// modules lists the modules that hold resources, in order.
func (p priorState) modules() []address.Address {
	found := map[string]address.Address{}
	for _, resources := range p {
		for _, r := range resources {
			found[r.Module.String()] = r.Module
		}
	}
	var modules []address.Address
	for _, name := range slices.Sorted(maps.Keys(found)) {
		modules = append(modules, found[name])
	}
	return modules
}

// of returns a unit's resources, with their modules relative to it.
func (p priorState) of(unit *stack.Unit) []state.Resource {
	prefix := unit.StateModule()
	var resources []state.Resource
	for _, r := range p[prefix[0]] {
		if len(r.Module) >= len(prefix) && slices.Equal(r.Module[:len(prefix)], prefix) {
			r.Module = r.Module[len(prefix):]
			resources = append(resources, r)
		}
	}
	return resources
}
