package root

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/internal/source"
	"github.com/stackgate/stackgate/engine/internal/subjects"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// choosers are the settings of a backend, and the environment variables, that choose a state.
// The others only open it. With no settings listed, all of them count.
type choosers struct{ settings, env []string }

var backendChoosers = map[string]choosers{
	"s3":         {[]string{"bucket", "key", "workspace_key_prefix", "endpoint", "endpoints"}, []string{"AWS_ENDPOINT_URL*", "AWS_S3_ENDPOINT"}},
	"gcs":        {[]string{"bucket", "prefix", "storage_custom_endpoint"}, []string{"GOOGLE_*STORAGE_CUSTOM_ENDPOINT"}},
	"azurerm":    {[]string{"storage_account_name", "container_name", "key", "environment"}, []string{"ARM_ENVIRONMENT"}},
	"http":       {[]string{"address"}, []string{"TF_HTTP_ADDRESS"}},
	"consul":     {[]string{"address", "datacenter", "path"}, []string{"CONSUL_HTTP_ADDR"}},
	"pg":         {env: []string{"PG*"}},
	"kubernetes": {env: []string{"KUBE*"}},
	"cloud":      {env: []string{"TF_CLOUD_*"}},
	"remote":     {},
}

// StatePlace digests where a root keeps its state. Unlike StateKey, it is the same
// for two ways to reach one state. It is empty if the place cannot be told.
func StatePlace(t *source.Target) string {
	dir := t.Path(t.Dir)
	module, _ := t.Loader(true).Module(dir) // planning reports any errors
	given, _ := variables(t, module)
	name := cmp.Or(workspace(t), defaultWorkspace)
	unit := subjects.Unit{Tree: &config.Tree{Module: module}, Variables: given, Workspace: name, BaseDir: dir, Repository: t.Repository}
	settings := map[string]any{}
	if backend := Backend(t, true, unit); backend != nil && (len(backend.Unknown) > 0 || json.Unmarshal(backend.Config, &settings) != nil) {
		return ""
	}
	if isLocal(module.Backend) {
		file, _ := settings["path"].(string)
		if folder, _ := settings["workspace_dir"].(string); name != defaultWorkspace {
			file = path.Join(cmp.Or(folder, workspacesDir), name, stateFile)
		}
		return source.StateKey(false, fspath.Abs(dir, cmp.Or(file, stateFile)))
	}
	by, known := backendChoosers[module.Backend.Type]
	maps.DeleteFunc(settings, func(key string, value any) bool {
		return value == nil || by.settings != nil && !slices.Contains(by.settings, key)
	})
	written, _ := json.Marshal(settings) // it came from JSON
	place := []string{module.Backend.Type, name, string(written)}
	for _, entry := range slices.Sorted(slices.Values(t.Env)) {
		variable, _, _ := strings.Cut(entry, "=")
		if !known || slices.ContainsFunc(by.env, func(pattern string) bool { matched, _ := path.Match(pattern, variable); return matched }) {
			place = append(place, entry)
		}
	}
	return source.StateKey(false, place...)
}
