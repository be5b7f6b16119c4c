package policysource

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/open-policy-agent/opa/v1/bundle"

	"github.com/stackgate/stackgate/internal/fspath"
)

// bundleFile is the path of an OPA bundle.
type bundleFile string

func (b bundleFile) fill(_ context.Context, f *Folder, opts Options) (string, error) {
	f.Name = filepath.ToSlash(filepath.Clean(string(b)))
	path := fspath.Abs(opts.WorkDir, string(b))
	// Stat comes first because opening a named pipe would wait for ever.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", errors.New("there is no such file")
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	return "", f.fillFromBundle(file)
}

func (f *Folder) fillFromBundle(archive io.Reader) error {
	files, err := newTree(f.Dir)
	if err != nil {
		return err
	}
	defer files.close()
	if err := files.untarGzip(archive); err != nil {
		return err
	}
	return f.readBundle()
}

func (t *tree) untarGzip(archive io.Reader) error {
	unzipped, err := gzip.NewReader(archive)
	if err != nil {
		return fmt.Errorf("this is not a gzipped tar archive, as `opa build` writes: %w", err)
	}
	if err := t.untar(unzipped); err != nil {
		return err
	}
	// gzip compares its checksum only at the end of the stream.
	if _, err := io.CopyN(io.Discard, unzipped, maxBytes); err == nil {
		return errTooLarge
	} else if !errors.Is(err, io.EOF) {
		return fmt.Errorf("the archive is damaged or cut off: %w", err)
	}
	return nil
}

// readBundle has OPA check the unpacked bundle against its manifest, and merge its data.
func (f *Folder) readBundle() error {
	// Where the manifest names no Rego version, each file may have its own.
	versioned := declaresRegoVersion(f.Dir)
	files := bundle.NewDirectoryLoader(f.Dir).WithFilter(func(_ string, info fs.FileInfo, _ int) bool {
		return !versioned && !info.IsDir() && strings.HasSuffix(info.Name(), bundle.RegoExt)
	})
	// There is no key to verify a signature with. Pinning does that job.
	b, err := bundle.NewCustomReader(files).WithSkipBundleVerification(true).Read()
	if err != nil {
		return fmt.Errorf("OPA does not accept this bundle: %s", strings.ReplaceAll(err.Error(), f.Dir, f.Name))
	}
	if b.Type() == bundle.DeltaBundleType {
		return errors.New("this is a delta bundle, which holds no policies; use the whole bundle")
	}
	if len(b.Data) == 0 {
		return nil
	}
	data, err := json.Marshal(b.Data)
	if err != nil {
		return err
	}
	f.DataDir = filepath.Join(f.temp, "data")
	if err := os.MkdirAll(f.DataDir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(f.DataDir, "bundle-data.json"), data, 0o600)
}

func declaresRegoVersion(dir string) bool {
	var manifest bundle.Manifest
	raw, err := os.ReadFile(filepath.Join(dir, bundle.ManifestExt))
	return err == nil && json.Unmarshal(raw, &manifest) == nil && manifest.RegoVersion != nil
}
