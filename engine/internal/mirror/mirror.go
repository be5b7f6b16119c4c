// Package mirror builds a private stand-in for the user's tree, in which
// Terraform can run and write while relative paths resolve as in the original.
//
// The directories that Terraform works in are copies. Their ancestors are real
// directories whose other entries are links to the original, so the cost does
// not depend on how much lies below those entries.
package mirror

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// What one mirror copies before it links instead.
const (
	maxEntries = 5000
	maxBytes   = 256 << 20
)

// Options says where a mirror goes and what it stands for. All paths are absolute.
type Options struct {
	// Into is a private directory, which the caller removes. It need not exist.
	Into string
	// Loader reads the user's files. Nothing above its Repository is mirrored;
	// without one, the mirror goes up to the root of the file system.
	Loader *config.Loader
	// Inputs are the values given to the root's variables, which may be part of a path.
	// Its automatic var files need not be among them.
	Inputs []config.Input
}

// Mirror is one mirror. Add is not safe for concurrent use; the other methods are.
type Mirror struct {
	into, top, workDir string
	loader             *config.Loader
	inputs             []config.Input
	// added lists the directories given to Add, and what a plan may write to.
	added []string
	// opened, copied and omitted are keyed by original paths without links in them.
	opened, copied, omitted map[string]bool
	// entries and bytes are what is left of the budget.
	entries int
	bytes   int64
}

// New makes an empty mirror.
func New(opts Options) (*Mirror, error) {
	if err := os.MkdirAll(opts.Into, 0o700); err != nil {
		return nil, err
	}
	m := &Mirror{
		into: opts.Into, top: opts.Loader.Repository, workDir: opts.Loader.WorkDir, loader: opts.Loader, inputs: opts.Inputs,
		opened: map[string]bool{}, copied: map[string]bool{}, omitted: map[string]bool{},
		entries: maxEntries, bytes: maxBytes,
	}
	for _, path := range []*string{&m.into, &m.top, &m.workDir} {
		if *path == "" {
			continue
		}
		resolved, err := filepath.EvalSymlinks(*path)
		if err != nil {
			return nil, err
		}
		*path = resolved
	}
	return m, nil
}

// Add copies a directory into the mirror and returns its path there. The first
// is the root or stack: its modules and the paths that it gives to providers are copied
// too, if they are in the repository. Entries of dir itself that omit accepts are
// left out; omit may be nil.
//
// Files directly in the returned directory may be created or replaced. Remove
// one before rewriting it, since it may be a link.
func (m *Mirror) Add(dir string, omit func(name string) bool) (string, error) {
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return "", err
	}
	if !m.inside(resolved) {
		return "", fmt.Errorf("%s leads outside the repository", m.Name(dir))
	}
	isRoot := len(m.added) == 0
	m.added = append(m.added, resolved)
	if err := m.omit(resolved, omit); err != nil {
		return "", err
	}
	if err = m.copyTree(resolved); err == nil && isRoot {
		err = cmp.Or(m.copyUsed(resolved), m.overlay(dir, omit))
	}
	if err != nil {
		return "", fmt.Errorf("copying %s to a temporary directory: %w", m.Name(resolved), err)
	}
	return m.place(resolved), nil
}

func (m *Mirror) omit(dir string, omit func(name string) bool) error {
	if omit == nil {
		return nil
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if !omit(entry.Name()) {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		m.omitted[path] = true
		// Until dir is opened, its place may lead to the original.
		if m.opened[dir] {
			if err := os.RemoveAll(m.place(path)); err != nil {
				return err
			}
		}
	}
	return nil
}

// Path returns the place in the mirror of an absolute path of the original.
// Write only to places in directories that Add returned.
func (m *Mirror) Path(original string) string {
	if resolved, err := filepath.EvalSymlinks(original); err == nil && m.inside(resolved) {
		original = resolved
	}
	return m.place(original)
}

// Original returns the user's path for an absolute path in the mirror.
// Any other path is returned as it is.
func (m *Mirror) Original(path string) string {
	rest, ok := strings.CutPrefix(filepath.Clean(path), m.into+string(filepath.Separator))
	if !ok {
		return path
	}
	if filepath.VolumeName(m.workDir) != "" {
		drive, below, _ := strings.Cut(rest, string(filepath.Separator))
		return drive + `:\` + below
	}
	return string(filepath.Separator) + rest
}

// Name names an absolute path, in the mirror or the original, as reports do:
// relative to the working directory, with forward slashes.
func (m *Mirror) Name(path string) string {
	if path = m.Original(path); m.loader.Content(path) != path {
		return m.loader.Name(path)
	}
	return fspath.Name(m.workDir, path)
}

// Rewrite replaces the mirror's paths in a message with the user's.
func (m *Mirror) Rewrite(message string) string {
	workDir, root := m.place(m.workDir), filepath.VolumeName(m.workDir)
	return strings.NewReplacer(workDir+string(filepath.Separator), "", m.place(root), root).Replace(message)
}

// RestorePaths replaces the mirror's paths in a plan's values, which abspath and
// path.cwd put there, with the originals. Otherwise no two runs would agree.
func (m *Mirror) RestorePaths(plan []byte) []byte {
	root := filepath.VolumeName(m.workDir)
	prefix := []byte(filepath.ToSlash(m.place(root)))
	if !bytes.Contains(plan, prefix) {
		return plan // ReplaceAll would copy it
	}
	return bytes.ReplaceAll(plan, prefix, []byte(root))
}

// place keeps the whole original path, so that basename(abspath(path.root)) and its like are unchanged.
func (m *Mirror) place(original string) string {
	volume := filepath.VolumeName(original)
	return filepath.Join(m.into, strings.TrimSuffix(volume, ":"), original[len(volume):])
}

// inside reports whether a path is mirrored at all.
func (m *Mirror) inside(path string) bool { return m.top == "" || fspath.Within(m.top, path) }

// owned reports whether a path is surely among the user's files, and so may be copied whole.
func (m *Mirror) owned(path string) bool {
	return slices.ContainsFunc(m.added, func(dir string) bool { return fspath.Within(dir, path) }) || m.top != "" && fspath.Within(m.top, path)
}

// Link makes place lead to a directory, even on Windows without the right to make symbolic links.
func Link(dir, place string) error { return link(dir, dir, place) }
