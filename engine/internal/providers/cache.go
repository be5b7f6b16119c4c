package providers

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"os"
	"path/filepath"

	"github.com/stackgate/stackgate/engine/internal/terraform"
)

// cache is a folder that runs share. It is empty if the user has no cache
// directory. Nothing in it is needed: whatever cannot be read is made again.
type cache string

const checksumSize = 4

func openCache(env []string) cache {
	dir, err := terraform.CacheDir(env)
	if err != nil {
		return ""
	}
	return cache(dir)
}

func (c cache) path(name string) string { return filepath.Join(string(c), name) }

// read returns nil for an entry that is missing or damaged.
func (c cache) read(name string) []byte {
	if c == "" {
		return nil
	}
	content, err := os.ReadFile(c.path(name))
	if err != nil || len(content) < checksumSize {
		return nil
	}
	if binary.BigEndian.Uint32(content) != crc32.ChecksumIEEE(content[checksumSize:]) {
		return nil
	}
	return content[checksumSize:]
}

// write replaces an entry in one step, if it can.
func (c cache) write(name string, content []byte) {
	if c == "" || os.MkdirAll(filepath.Dir(c.path(name)), 0o700) != nil {
		return
	}
	file, err := os.CreateTemp(filepath.Dir(c.path(name)), "partial-")
	if err != nil {
		return
	}
	defer os.Remove(file.Name())
	_, err = file.Write(append(binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(content)), content...))
	if errors.Join(err, file.Close()) == nil {
		_ = os.Rename(file.Name(), c.path(name))
	}
}

// installedFile tells a file from a changed one without hashing it, which takes seconds for aws.
type installedFile struct {
	Path string
	Size int64
	// Modified is in seconds, which is all that a restored CI cache keeps.
	Modified int64
}

func stamp(path string) installedFile {
	info, err := os.Stat(path)
	if err != nil {
		return installedFile{}
	}
	return installedFile{path, info.Size(), info.ModTime().Unix()}
}

func (f installedFile) intact() bool { return f.Path != "" && stamp(f.Path) == f }
