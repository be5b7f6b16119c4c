package mirror

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// smallFile is the size up to which a file of an opened directory is copied
// when the budget is spent, up to as much again. Lock files and configuration are below it.
const smallFile = 1 << 20

// copyTree copies dir, breadth first, so that the budget goes to the nearest files.
func (m *Mirror) copyTree(dir string) error {
	var mentioned []string
	for queue := []string{dir}; len(queue) > 0; queue = queue[1:] {
		next := queue[0]
		// The temporary directory may lie in the user's tree, with this mirror and others in it.
		if m.copied[next] || next != dir && (m.entries <= 0 || fspath.Within(next, m.into)) {
			continue
		}
		subdirs, paths, err := m.copyDir(next, next == dir)
		if err != nil {
			return err
		}
		queue = append(queue, subdirs...)
		mentioned = append(mentioned, paths...)
	}
	for _, path := range mentioned {
		if err := m.copyMentioned(path); err != nil {
			return err
		}
	}
	return nil
}

// copyDir copies the files of one directory. It returns the subdirectories, and
// its links.
func (m *Mirror) copyDir(dir string, named bool) (subdirs, mentioned []string, err error) {
	entries, err := m.list(dir)
	if !named && (err != nil || len(entries) > m.entries) {
		return nil, nil, nil //nolint:nilerr // It stays a link, and Terraform reports it if it needs it.
	}
	if err != nil {
		return nil, nil, err
	}
	m.copied[dir] = true
	m.entries -= len(entries)
	if err := m.open(dir, true); err != nil {
		return nil, nil, err
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case entry.IsDir():
			subdirs = append(subdirs, path)
		case entry.Type()&fs.ModeSymlink != 0:
			mentioned = append(mentioned, path)
		}
	}
	return subdirs, mentioned, nil
}

// copyUsed copies the modules that a root calls, and what it hands to providers. Reading
// through a link is as good as reading a copy, so a path matters only if a plan may write there.
func (m *Mirror) copyUsed(root string) error {
	reads := m.loader.Reads(root, m.inputs)
	// The budget goes first to what is most likely written, and last to the whole tree.
	slices.SortStableFunc(reads, func(a, b config.Read) int { return cmp.Compare(b.Use, a.Use) })
	anywhere := false
	for _, read := range reads {
		var err error
		switch {
		case read.Path == "":
			anywhere = anywhere || read.Use == config.Written
		case read.Use == config.Written && m.top == "" && fspath.Within(m.workDir, read.Path):
			m.added = append(m.added, read.Path)
			fallthrough
		case read.Use != config.Function:
			err = m.copyMentioned(read.Path)
		}
		if err != nil {
			return err
		}
	}
	if anywhere {
		return m.copyTree(cmp.Or(m.top, m.workDir))
	}
	return nil
}

// copyMentioned makes sure that writing to path, which need not exist, stays in the mirror.
func (m *Mirror) copyMentioned(path string) error {
	resolved, err := filepath.EvalSymlinks(path)
	exists := err == nil
	for err != nil && path != filepath.Dir(path) {
		path = filepath.Dir(path)
		resolved, err = filepath.EvalSymlinks(path)
	}
	// Without a repository to go by, a link could lead anywhere on the machine.
	ours := m.owned(resolved)
	if !m.inside(resolved) || !ours && resolved != path || m.omitted[resolved] || m.entries < -maxEntries {
		return nil
	}
	// A link on the way is only followed within the mirror if its own directory is real.
	if parent, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil && m.inside(parent) {
		if err := m.open(parent, false); err != nil {
			return err
		}
	}
	switch info, err := os.Stat(resolved); {
	case err != nil:
		return nil //nolint:nilerr // Terraform reports it, if it needs the path.
	case !info.IsDir():
		if err := m.open(filepath.Dir(resolved), false); err != nil {
			return err
		}
		return m.copyFile(resolved)
	case exists && ours:
		return m.copyTree(resolved)
	default:
		return m.open(resolved, false)
	}
}

// open makes dir and its ancestors real directories. Their entries are links,
// except that dir's own files are copies if withFiles is set.
func (m *Mirror) open(dir string, withFiles bool) error {
	wasOpen := m.opened[dir]
	if wasOpen && !withFiles {
		return nil
	}
	if !wasOpen {
		if err := m.makeDir(dir); err != nil {
			return err
		}
	}
	entries, err := m.list(dir)
	if err != nil && !errors.Is(err, fs.ErrPermission) {
		return err
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		var err error
		if withFiles && entry.Type().IsRegular() {
			err = m.copyFile(path)
		} else if !wasOpen {
			err = m.link(path, entry.Type())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *Mirror) makeDir(dir string) error {
	if parent := filepath.Dir(dir); dir != m.top && parent != dir {
		if err := m.open(parent, false); err != nil {
			return err
		}
		if err := removeLink(m.place(dir)); err != nil {
			return err
		}
	}
	m.opened[dir] = true
	return os.MkdirAll(m.place(dir), 0o700)
}

func (m *Mirror) list(dir string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(dir)
	kept := entries[:0]
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if entry.Name() != ".terraform" && entry.Name() != ".git" && !m.omitted[path] && path != m.into {
			kept = append(kept, entry)
		}
	}
	return kept, err
}

// link stands in for an entry. One that is itself a link into the repository
// leads to the same place in the mirror.
func (m *Mirror) link(path string, kind fs.FileMode) error {
	if kind&fs.ModeSymlink != 0 {
		if target, err := filepath.EvalSymlinks(path); err == nil && m.inside(target) {
			// Terraform resolves links in path.module, which stays relative only if they are.
			if rel, err := filepath.Rel(filepath.Dir(path), target); err == nil {
				return link(rel, path, m.place(path))
			}
		}
	}
	return link(path, path, m.place(path))
}

// copyFile replaces a file's link with a copy, if the budget allows.
func (m *Mirror) copyFile(path string) error {
	if m.copied[path] {
		return nil
	}
	m.copied[path] = true
	if err := removeLink(m.place(path)); err != nil {
		return err
	}
	info, err := os.Lstat(path)
	if err == nil && info.Mode().IsRegular() && (info.Size() <= m.bytes || info.Size() <= smallFile && m.bytes > -maxBytes) {
		m.bytes -= info.Size()
		if err := copyContent(path, m.place(path), info); !errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	return link(path, path, m.place(path))
}

// copyContent keeps the mode, which goes into the hash of an archive. It reads
// no more than the file's stated size, since some files never end.
func copyContent(from, to string, info fs.FileInfo) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, io.LimitReader(source, info.Size()))
	return errors.Join(err, copied.Chmod(info.Mode().Perm()), copied.Close())
}

func removeLink(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// overlay lays the loader's overlay over the copy of its directory.
func (m *Mirror) overlay(dir string, omit func(name string) bool) error {
	overlay := m.loader.Overlay
	if overlay == nil || overlay.Dir != dir {
		return nil
	}
	for name, file := range overlay.Files {
		if omit != nil && omit(name) {
			continue
		}
		path := filepath.Join(dir, filepath.FromSlash(name))
		m.copied[path] = true
		if err := m.openNew(filepath.Dir(path)); err != nil {
			return err
		}
		if err := os.RemoveAll(m.place(path)); err != nil {
			return err
		}
		if file.From == "" {
			continue
		}
		info, err := os.Stat(file.From)
		if err == nil {
			err = copyContent(file.From, m.place(path), info)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// openNew is open for a directory that the original may lack.
func (m *Mirror) openNew(dir string) error {
	if fspath.Exists(dir) {
		return m.open(dir, false)
	}
	if err := m.openNew(filepath.Dir(dir)); err != nil {
		return err
	}
	return os.MkdirAll(m.place(dir), 0o700)
}
