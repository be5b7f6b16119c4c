package download

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/stackgate/stackgate/engine/internal/terraform"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// Shared keeps the first download of each source for the other targets of a run.
// It is safe for concurrent use, and its zero value is ready.
type Shared struct{ kept sync.Map }

// kept is one download. Its dir is empty until there has been one.
type kept struct {
	mu  sync.Mutex
	dir string
	// modules are relative to dir.
	modules config.Package
}

// Clear removes the downloads. Nothing may be fetching.
func (s *Shared) Clear() {
	for _, k := range s.kept.Range {
		_ = os.RemoveAll(k.(*kept).dir)
	}
	s.kept.Clear()
}

// fetchOrLink gives a target its own files either way, so that its paths do not depend on which it was.
func (s *Store) fetchOrLink(ctx context.Context, dir, source, version string) (modules config.Package, problem string) {
	if s.Shared == nil {
		return s.fetch(ctx, dir, source, version)
	}
	// The environment holds the credentials, and may send a source elsewhere.
	entry, _ := s.Shared.kept.LoadOrStore(fmt.Sprintf("%q %q %q %q", source, version, s.runner.Binary.Path, terraform.Scrub(s.runner.Env)), &kept{})
	k := entry.(*kept)
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.dir != "" {
		if linkTree(k.dir, dir) == nil {
			modules = config.Package{}
			for key, below := range k.modules {
				modules[key] = filepath.Join(dir, below)
			}
			return modules, ""
		}
		_ = os.RemoveAll(dir)
	}
	if modules, problem = s.fetch(ctx, dir, source, version); problem == "" && k.dir == "" {
		k.keep(dir, modules)
	}
	return modules, problem
}

func (k *kept) keep(dir string, modules config.Package) {
	k.modules = config.Package{}
	for key, installed := range modules {
		if !fspath.Within(dir, installed) {
			return
		}
		k.modules[key] = fspath.Name(dir, installed)
	}
	temp, err := os.MkdirTemp("", "stackgate-")
	if err == nil && linkTree(dir, temp) == nil {
		k.dir = temp
	} else {
		_ = os.RemoveAll(temp)
	}
}

// linkTree makes a tree of hard links to another's files, without its git history.
func linkTree(from, to string) error {
	return fs.WalkDir(os.DirFS(from), ".", func(below string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(to, below), 0o700)
		case entry.Type()&fs.ModeSymlink != 0:
			target, err := os.Readlink(filepath.Join(from, below))
			if err != nil {
				return err
			}
			return os.Symlink(target, filepath.Join(to, below))
		default:
			return os.Link(filepath.Join(from, below), filepath.Join(to, below))
		}
	})
}
