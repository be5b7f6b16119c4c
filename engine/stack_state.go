package engine

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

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
func (w *workshop) checkStateDir(deployments []string) bool {
	if w.target.StateDir == "" {
		return true
	}
	dir := w.target.path(w.target.StateDir)
	entries, err := os.ReadDir(dir)
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		w.add(result.Errorf(result.Position{File: w.loader.Name(dir)}, "Cannot read the state folder",
			"%s: %v. --state takes a folder that holds <deployment>.tfstate files.", w.loader.Name(dir), inner.Err))
		return false
	}
	ok := true
	for _, entry := range entries {
		if name, isState := strings.CutSuffix(entry.Name(), stateSuffix); isState && !slices.Contains(deployments, name) {
			ok = false
			w.add(result.Errorf(result.Position{File: w.stateName(name)}, "State for no known deployment",
				"%s was not checked, as the stack has no deployment %q. Rename the file, or keep the deployment with destroy = true. %s",
				w.stateName(name), name, suggest.Hint(name, deployments)))
		}
	}
	return ok
}

func (w *workshop) statePath(deployment string) string {
	return filepath.Join(w.target.path(w.target.StateDir), deployment+stateSuffix)
}

func (w *workshop) stateName(deployment string) string { return w.loader.Name(w.statePath(deployment)) }

func (w *workshop) readState(deployment string) (prior priorState, ok bool) {
	path := w.statePath(deployment)
	if _, err := os.Lstat(path); w.target.StateDir == "" || errors.Is(err, fs.ErrNotExist) {
		return nil, true
	}
	var resources []state.Resource
	err := errors.New("it is a symbolic link that leads outside the repository")
	if !w.loader.Escapes(path) {
		resources, err = state.Read(path, w.options.Secrets)
	}
	if err != nil {
		problem := result.Errorf(result.Position{File: w.stateName(deployment)}, "Cannot read the state",
			"%s: %v. Replace it with a whole version 4 state file.", w.stateName(deployment), err)
		problem.Deployment = deployment
		w.add(problem)
		return nil, false
	}
	prior = priorState{}
	for _, r := range resources {
		prior[r.Module[0]] = append(prior[r.Module[0]], r)
	}
	return prior, true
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
