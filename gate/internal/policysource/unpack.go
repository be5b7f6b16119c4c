package policysource

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/internal/text"
)

// The limits on one source.
const (
	maxBytes = 256 << 20
	maxFiles = 50_000
)

var errTooLarge = fmt.Errorf("it is past the limit of %d MiB", maxBytes>>20)

// tree writes files below one directory, within the limits.
type tree struct {
	root  *os.Root
	bytes int64
	files int
}

func newTree(dir string) (*tree, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	return &tree{root: root}, err
}

func (t *tree) close() { _ = t.root.Close() }

// reserve counts an entry against the limits and makes its parent.
func (t *tree) reserve(name string, size int64) (string, error) {
	// The names in a bundle start with a slash.
	local := filepath.FromSlash(strings.TrimLeft(name, "/"))
	if !filepath.IsLocal(local) {
		return "", fmt.Errorf("the file name %q leads out of the source", name)
	}
	if size < 0 || size > maxBytes-t.bytes {
		return "", errTooLarge
	}
	t.bytes += size
	if t.files++; t.files > maxFiles {
		return "", fmt.Errorf("it is past the limit of %d files", maxFiles)
	}
	return local, t.root.MkdirAll(filepath.Dir(local), 0o700)
}

func (t *tree) write(name string, size int64, content io.Reader) error {
	local, err := t.reserve(name, size)
	if err != nil {
		return err
	}
	// A second file of one name would silently replace a policy.
	file, err := t.root.OpenFile(local, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, os.ErrExist) {
		return fmt.Errorf("it holds %s twice", name)
	} else if err != nil {
		return err
	}
	if mayBePolicy(name) && path.Ext(name) != "" {
		content = text.Reader(content)
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// untar unpacks regular files, and symbolic links that stay inside the tree.
func (t *tree) untar(archive io.Reader) error {
	// Headers and skipped entries cost time too.
	entries := tar.NewReader(io.LimitReader(archive, 2*maxBytes))
	var links []*tar.Header
	for {
		entry, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return t.link(links)
		} else if err != nil {
			return fmt.Errorf("the archive is damaged or cut off: %w", err)
		}
		switch entry.Typeflag {
		case tar.TypeReg:
			// The tar of macOS adds a ._ file of attributes beside each file.
			if !strings.HasPrefix(path.Base(entry.Name), "._") {
				err = t.write(entry.Name, entry.Size, entries)
			}
		case tar.TypeSymlink:
			if mayBePolicy(entry.Name) {
				entry.Name, err = t.reserve(entry.Name, int64(len(entry.Name)+len(entry.Linkname)))
				links = append(links, entry)
			}
		case tar.TypeDir, tar.TypeXGlobalHeader:
		default:
			err = fmt.Errorf("%s is not a regular file", entry.Name)
		}
		if err != nil {
			return err
		}
	}
}

// link runs after every file is written, so that none is written through a link.
func (t *tree) link(links []*tar.Header) error {
	for _, l := range links {
		if err := t.root.Symlink(l.Linkname, l.Name); err != nil {
			return err
		}
	}
	for _, l := range links {
		if _, err := t.root.Stat(l.Name); err != nil {
			return fmt.Errorf("the symbolic link %s leads to nothing inside the source; put the file itself there", l.Name)
		}
	}
	return nil
}

// mayBePolicy reports whether a name could be that of a policy, its data or a folder of them.
func mayBePolicy(name string) bool {
	return slices.Contains([]string{"", ".rego", ".hcl", ".sentinel", ".json", ".yaml", ".yml", ".manifest"}, path.Ext(name))
}
