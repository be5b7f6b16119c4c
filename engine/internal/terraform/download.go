package terraform

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hc-install/product"
	"github.com/hashicorp/hc-install/releases"

	"github.com/stackgate/stackgate/internal/text"
)

const (
	// defaultVersion is downloaded when nothing names another. It is fixed, so
	// that a new Terraform release cannot change a verdict.
	defaultVersion  = "1.15.5"
	downloadTimeout = 10 * time.Minute
	versionFile     = ".terraform-version"
)

// releaseSource is where releases come from. Its zero value is HashiCorp's site and key.
type releaseSource struct {
	url, publicKey string
}

// download fetches a release into the cache, checking its signed checksums.
func (f *Finder) download(ctx context.Context, dir string) (string, error) {
	wanted, err := wantedVersion(dir)
	if err != nil {
		return "", err
	}
	cache, err := CacheDir(f.Env)
	if err != nil {
		return "", err
	}
	path := filepath.Join(cache, "terraform", wanted.String(), runtime.GOOS+"_"+runtime.GOARCH, product.Terraform.BinaryName())
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	// Offline, each of many targets would otherwise wait through the same retries.
	if f.unavailable[path] == nil {
		f.unavailable[path] = f.source.install(ctx, wanted, path, f.Env)
	}
	if err := f.unavailable[path]; err != nil {
		if ctx.Err() != nil {
			delete(f.unavailable, path)
		}
		return "", fmt.Errorf("neither terraform nor tofu is on PATH, and Terraform %s could not be downloaded: %w; "+
			"install one, or name it with --terraform", wanted, err)
	}
	return path, nil
}

// install unpacks beside path and renames, so that no run sees half a program.
func (s releaseSource) install(ctx context.Context, v *version.Version, path string, env []string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(filepath.Dir(path), "partial-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	release := releases.ExactVersion{
		Product: product.Terraform, Version: v, InstallDir: staging, Timeout: downloadTimeout,
		ApiBaseURL: s.url, ArmoredPublicKey: s.publicKey,
	}
	// hc-install loses the errors of checking and unpacking the archive. A bad
	// checksum shows as a missing program, and a full disk as half of one.
	unpacked, err := release.Install(ctx)
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("the archive was cut short or does not match its signed checksum")
	}
	if err != nil {
		return err
	}
	if _, err := identify(ctx, unpacked, staging, env); err != nil {
		return err
	}
	return os.Rename(unpacked, path)
}

// wantedVersion reads the nearest .terraform-version at or above dir.
func wantedVersion(dir string) (*version.Version, error) {
	for {
		path := filepath.Join(dir, versionFile)
		content, err := text.ReadFile(path, 1<<20)
		switch {
		case err == nil:
			return parseVersionFile(path, string(content))
		case !errors.Is(err, fs.ErrNotExist):
			return nil, err
		case dir == filepath.Dir(dir):
			return version.NewVersion(defaultVersion)
		}
		dir = filepath.Dir(dir)
	}
}

func parseVersionFile(path, content string) (*version.Version, error) {
	for line := range strings.Lines(content) {
		line, _, _ = strings.Cut(line, "#")
		line, _, _ = strings.Cut(line, "//")
		switch line = strings.TrimSpace(line); line {
		case "":
			continue
		case "latest":
			line = defaultVersion
		}
		v, err := version.NewSemver(line)
		if err != nil {
			break
		}
		if !(Binary{Version: line}).AtLeast(oldest) {
			return nil, fmt.Errorf("%s asks for Terraform %s, and stackgate needs %s or later", path, v, oldest)
		}
		return v, nil
	}
	return nil, fmt.Errorf("%s names no exact version; write one such as %s, or choose a binary with --terraform", path, defaultVersion)
}
