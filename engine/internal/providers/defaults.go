package providers

import (
	"fmt"
	"path/filepath"

	"github.com/stackgate/stackgate/engine/internal/defaults"
	"github.com/stackgate/stackgate/engine/internal/plugin"
)

// defaultsFormat changes whenever the same question may get another answer.
const defaultsFormat = 2

// defaultsOf returns what asks a package for its defaults, for the whole run.
func (i *Installer) defaultsOf(w want, pkg installed, program plugin.Program) *defaults.Provider {
	if i.defaults[pkg.File] == nil {
		name := ""
		if Twin(w.address.String()) != "" { // another registry's namespaces are not these
			name = w.address.Namespace + "/" + w.address.Type
		}
		i.defaults[pkg.File] = defaults.New(name, program, defaultsCache{
			i.cache, filepath.Join("defaults", w.folder(), pkg.Version), fmt.Sprint(defaultsFormat, pkg.File.Size, pkg.File.Modified),
		})
	}
	return i.defaults[pkg.File]
}

// defaultsCache is the folder of one version. Its entries name the build that they hold for.
type defaultsCache struct {
	cache         cache
	folder, build string
}

const entryDefaults = entryBuild + 1

func (c defaultsCache) Read(resourceType string) []byte {
	if entry := plugin.Message(c.cache.read(filepath.Join(c.folder, resourceType))); entry.Text(entryBuild) == c.build {
		c.cache.markUsed(filepath.Join(c.folder, resourceType))
		return entry.Get(entryDefaults)
	}
	return nil
}

func (c defaultsCache) Write(resourceType string, entry []byte) {
	c.cache.write(filepath.Join(c.folder, resourceType), plugin.Message{}.WithText(entryBuild, c.build).With(entryDefaults, entry))
}
