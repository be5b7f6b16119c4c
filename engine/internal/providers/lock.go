package providers

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclwrite"
	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
)

type lockFile struct {
	Providers []lockEntry `hcl:"provider,block"`
	Rest      hcl.Body    `hcl:",remain"`
}

type lockEntry struct {
	Address string   `hcl:"address,label"`
	Version string   `hcl:"version"`
	Hashes  []string `hcl:"hashes,optional"`
	Rest    hcl.Body `hcl:",remain"`
}

// readLock returns nil if there is no such file.
func readLock(path string) (*lockFile, error) {
	if _, err := os.Lstat(path); path == "" || errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	lock := &lockFile{}
	file, diags := hclfile.Parse(path, config.LockFile)
	if !diags.HasErrors() {
		diags = gohcl.DecodeBody(file.Body, nil, lock)
	}
	if diags.HasErrors() {
		return nil, &Error{Reason: diags.Error()}
	}
	for _, entry := range lock.Providers {
		if _, err := version.NewSemver(entry.Version); err != nil {
			return nil, &Error{Reason: fmt.Sprintf("%s gives %s the version %q, which is not a version number.", config.LockFile, entry.Address, entry.Version)}
		}
	}
	return lock, nil
}

// entry finds a provider's lock. One made for the other public registry fixes
// only the version, as it does for OpenTofu: each registry has its own builds.
func (l *lockFile) entry(address tfaddr.Provider) lockEntry {
	found := lockEntry{Address: address.String()}
	if l == nil {
		return found
	}
	for _, e := range l.Providers {
		switch e.Address {
		case found.Address:
			return lockEntry{Address: e.Address, Version: e.Version, Hashes: slices.Sorted(slices.Values(e.Hashes))}
		case Twin(found.Address):
			found.Version = e.Version
		}
	}
	return found
}

func encodeLock(entries []lockEntry) []byte {
	file := hclwrite.NewEmptyFile()
	for _, entry := range entries {
		block := gohcl.EncodeAsBlock(entry, "provider")
		if len(entry.Hashes) == 0 {
			block.Body().RemoveAttribute("hashes")
		}
		file.Body().AppendBlock(block)
	}
	return file.Bytes()
}
