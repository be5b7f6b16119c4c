package providers

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/stackgate/stackgate/engine/internal/terraform"
	"github.com/stackgate/stackgate/internal/debuglog"
)

// unlockedLifetime is how long a new release in a registry can go unnoticed
// when no lock file fixes the version.
const unlockedLifetime = time.Hour

// installed is the package that init chose for a want.
type installed struct {
	Version string
	Hashes  []string
	File    installedFile
	Chosen  time.Time
}

// folder is the provider's place in the cache. Windows allows no colon before a port.
func (w want) folder() string { return strings.ReplaceAll(w.address.String(), ":", "_") }

func (w want) recordName() string { return filepath.Join("providers", w.folder(), "chosen", w.key) }

func (w want) packageName(version string) string {
	return filepath.Join("providers", w.folder(), version, platform)
}

// remembered returns what an earlier run chose, and whether that still holds.
func (c cache) remembered(w want) (pkg installed, current bool) {
	if json.Unmarshal(c.read(w.recordName()), &pkg) != nil || !pkg.File.intact() {
		return installed{}, false
	}
	return pkg, w.lock.Version != "" || time.Since(pkg.Chosen).Abs() < unlockedLifetime
}

func (i *Installer) installMissing(ctx context.Context, binary terraform.Binary, wants []want) error {
	missing := &initRoot{binary: binary, env: i.env, cache: i.cache}
	expired := &initRoot{binary: binary, env: i.env, cache: i.cache, upgrade: true}
	for _, w := range wants {
		if _, ok := i.packages[w.key]; ok {
			continue
		}
		log := debuglog.From(ctx).With("provider", w.address.String())
		pkg, current := i.cache.remembered(w)
		if !current {
			if linked, ok := mirrored(w, i.env); ok {
				log.Debug("provider is in a filesystem mirror", "version", linked.Version)
				i.cache.remember(w, linked)
				i.packages[w.key] = linked
				continue
			}
		}
		switch {
		case current:
			log.Debug("provider is in the cache", "version", pkg.Version)
			i.packages[w.key] = pkg
		case pkg.Version != "":
			log.Debug("provider needs init", "why", "no lock file fixes its version, and the last choice has expired", "version", pkg.Version)
			w.lock.Version, w.lock.Hashes = pkg.Version, pkg.Hashes
			expired.wants = append(expired.wants, w)
		default:
			log.Debug("provider needs init", "why", "the cache has none for these constraints, lock file and mirrors")
			missing.wants = append(missing.wants, w)
		}
	}
	if err := i.install(ctx, missing); err != nil {
		return err
	}
	return i.install(ctx, expired)
}

func (i *Installer) install(ctx context.Context, root *initRoot) error {
	if len(root.wants) == 0 {
		return nil
	}
	began := time.Now()
	packages, err := root.install(ctx)
	debuglog.From(ctx).Debug("providers installed", "count", len(packages), "cached", err == nil && !root.inUse, "duration", time.Since(began))
	maps.Copy(i.packages, packages)
	if root.inUse {
		i.scratch = append(i.scratch, root.dir)
	} else {
		root.remove()
	}
	return err
}

func (c cache) remember(w want, pkg installed) {
	if record, err := json.Marshal(pkg); err == nil {
		c.write(w.recordName(), record)
	}
}

// store puts an unpacked package in the cache, and returns its folder there.
// Files are swapped in one at a time, since another run may be using the old ones.
func (c cache) store(name, dir string) (string, error) {
	if c == "" {
		return "", errors.ErrUnsupported
	}
	return c.path(name), fs.WalkDir(os.DirFS(dir), ".", func(below string, entry fs.DirEntry, err error) error {
		from, to := filepath.Join(dir, below), filepath.Join(c.path(name), below)
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return os.MkdirAll(to, 0o700)
		}
		// A link leaves the package whole where it is, should a later file fail.
		spare := from + ".moving"
		if err := os.Link(from, spare); err != nil {
			return err
		}
		return os.Rename(spare, to)
	})
}

func findExecutable(dir, providerType string) (string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	for _, entry := range entries {
		rest, ok := strings.CutPrefix(entry.Name(), "terraform-provider-"+providerType)
		if ok && !entry.IsDir() && (rest == "" || rest[0] == '_' || rest[0] == '.') {
			return filepath.Join(dir, entry.Name()), nil
		}
	}
	return "", errors.New("its package has no terraform-provider-" + providerType + " program")
}
