package work

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/git"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/settings"
)

// checkout is the base commit in a temporary tree.
type checkout struct {
	commit       string
	top, workDir string
	settings     *settings.Settings
	// ignored and tracked are about the files of the work tree.
	ignored, tracked func(path string) bool
}

func checkOut(ctx context.Context, r Request, ref string, paths []string) (*checkout, error) {
	if r.Repo == nil {
		return nil, errNoRepository
	}
	for _, name := range paths {
		if !fspath.Within(r.Repo.Top, r.Abs(name)) {
			return nil, fmt.Errorf("%s is outside the working directory's repository", name)
		}
	}
	commit, err := r.Repo.Resolve(ctx, ref)
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "stackgate-base-")
	if err != nil {
		return nil, err
	}
	r.OnClose(func() error { return os.RemoveAll(scratch) })
	if scratch, err = filepath.EvalSymlinks(scratch); err != nil {
		return nil, err
	}
	// The folder keeps its name, since configurations take names from basename(path.cwd).
	base := &checkout{commit: commit, top: filepath.Join(scratch, filepath.Base(r.Repo.Top)), ignored: ignored(ctx, r.Repo), tracked: tracked(ctx, r.Repo)}
	base.workDir = filepath.Join(base.top, strings.TrimPrefix(r.Dir, r.Repo.Top))
	if err := r.Repo.Export(ctx, commit, base.top); err != nil {
		return nil, err
	}
	// Settings that the base lacks, or that do not load, exclude nothing.
	loaded, _ := settings.Load(r.Counterpart(base.workDir, r.SettingsFile()), r.SettingsFile())
	base.settings = cmp.Or(loaded, &settings.Settings{})
	return base, nil
}

// tracked is also true below a link or submodule that git tracks, and of
// everything if git cannot answer.
func tracked(ctx context.Context, repo *git.Repo) func(string) bool {
	list := sync.OnceValues(func() ([]string, error) { return repo.Tracked(ctx) })
	return func(path string) bool {
		names, err := list()
		// The file system may disregard case.
		name := strings.ToLower(fspath.Name(repo.Top, path))
		return err != nil || slices.ContainsFunc(names, func(known string) bool { return fspath.Within(strings.ToLower(known), name) })
	}
}

// file returns where the base reads a file that a flag or setting names. What
// git does not track, or lies outside the repository, is the machine's and
// serves both commits. What the change adds was not there.
func (base *checkout) file(r Request, name string) (path string, ok bool) {
	places := []string{r.Abs(name)}
	if resolved, err := filepath.EvalSymlinks(places[0]); err == nil {
		places = append(places, resolved)
	}
	for _, place := range places {
		switch committed := r.Counterpart(base.workDir, place); {
		case !fspath.Within(r.Top(), place):
		case fspath.Exists(committed):
			return committed, true
		case base.tracked(place):
			return "", false
		}
	}
	return places[0], true
}

// copyIgnoredVarFiles gives the base the values that belong to this machine
// rather than to a commit. If that fails the base fails to plan, and says so.
func (base *checkout) copyIgnoredVarFiles(r Request, dir string) {
	entries, _ := os.ReadDir(r.Abs(dir))
	for _, entry := range entries {
		from, to := filepath.Join(r.Abs(dir), entry.Name()), filepath.Join(fspath.Abs(base.workDir, dir), entry.Name())
		if config.IsVarFile(entry.Name()) && entry.Type().IsRegular() && base.ignored(from) && !fspath.Exists(to) {
			if content, err := os.ReadFile(from); err == nil {
				_ = os.WriteFile(to, content, 0o600)
			}
		}
	}
}
