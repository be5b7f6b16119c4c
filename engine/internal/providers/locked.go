package providers

import (
	"path/filepath"

	"github.com/stackgate/stackgate/internal/lang/config"
)

// LockedVersions returns the versions in a directory's lock file by source, as
// both public registries spell it. It is empty without a lock file that can be read.
func LockedVersions(dir string) map[string]string {
	versions := map[string]string{}
	if lock, _ := readLock(filepath.Join(dir, config.LockFile)); lock != nil {
		for _, entry := range lock.Providers {
			versions[entry.Address], versions[Twin(entry.Address)] = entry.Version, entry.Version
		}
	}
	return versions
}
