package providers

import (
	"io/fs"
	"os"
	"time"
)

// unusedLifetime keeps a cache that CI restores and saves again from only ever growing.
const unusedLifetime = 28 * 24 * time.Hour

// markUsed dates an entry, and not a package's files, whose dates tell whether they are intact.
func (c cache) markUsed(names ...string) {
	for _, name := range names {
		if now := time.Now(); c != "" {
			_ = os.Chtimes(c.path(name), now, now)
		}
	}
}

// prune removes the versions, schemas and defaults that no run has used for some weeks.
func (c cache) prune(now time.Time) {
	if c == "" {
		return
	}
	// Below a provider's folder, which is its host, namespace and type.
	for _, pattern := range []string{"providers/*/*/*/[0-9]*", "schemas/*/*/*/*", "versions/*", "defaults/*/*/*/*/*", "providers/*/*/*/chosen/*"} {
		names, _ := fs.Glob(os.DirFS(string(c)), pattern)
		for _, name := range names {
			if info, err := os.Lstat(c.path(name)); err == nil && now.Sub(info.ModTime()) > unusedLifetime {
				_ = os.RemoveAll(c.path(name))
			}
		}
	}
}
