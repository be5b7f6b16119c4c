// Package terraform finds a Terraform or OpenTofu binary and runs its commands,
// in an environment without the runner's credentials.
package terraform

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/hashicorp/go-version"

	"github.com/stackgate/stackgate/internal/process"
)

const (
	// oldest is the oldest Terraform that stackgate supports.
	oldest = "1.10"
	// largestShim tells a real binary from a version manager's shim, whose
	// version depends on the directory and so is not remembered.
	largestShim = 40 << 20
)

// Binary is a Terraform or OpenTofu program.
type Binary struct {
	Path string
	// Version reads like "1.15.5".
	Version  string
	OpenTofu bool
}

// Product is "Terraform" or "OpenTofu".
func (b Binary) Product() string {
	if b.OpenTofu {
		return "OpenTofu"
	}
	return "Terraform"
}

// AtLeast reports whether the binary is the given release, such as "1.14", or a later one.
func (b Binary) AtLeast(release string) bool {
	v, err := version.NewVersion(b.Version)
	return err == nil && v.Core().GreaterThanOrEqual(version.Must(version.NewVersion(release)))
}

// Finder finds the binary for each target, and remembers its answers.
// It is safe for concurrent use.
type Finder struct {
	// Name is the name or path that the user chose, if any.
	Name string
	Env  []string

	source releaseSource
	mu     sync.Mutex
	// found and unavailable, which holds the downloads that failed, are keyed by path.
	found       map[string]Binary
	unavailable map[string]error
}

// Find returns the chosen binary, else terraform or tofu from PATH. With neither,
// it downloads the Terraform that the nearest .terraform-version above dir names.
func (f *Finder) Find(ctx context.Context, dir string) (Binary, error) {
	return f.find(ctx, dir, func() (string, error) { return f.locate(ctx, dir) })
}

// FindNamed returns the binary of a name or path, whatever was chosen.
func (f *Finder) FindNamed(ctx context.Context, name, dir string) (Binary, error) {
	return f.find(ctx, dir, func() (string, error) {
		path, err := process.LookPath(f.Env, name)
		return unwrap(path), err
	})
}

// FindOpenTofu returns tofu from PATH, whatever was chosen.
func (f *Finder) FindOpenTofu(ctx context.Context, dir string) (Binary, error) {
	binary, err := f.FindNamed(ctx, "tofu", dir)
	if err == nil && !binary.OpenTofu {
		return Binary{}, fmt.Errorf("%s is Terraform", binary.Path)
	}
	return binary, err
}

func (f *Finder) find(ctx context.Context, dir string, locate func() (string, error)) (Binary, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.found == nil {
		f.found, f.unavailable = map[string]Binary{}, map[string]error{}
	}
	path, err := locate()
	if err != nil {
		return Binary{}, err
	}
	if binary, ok := f.found[path]; ok {
		return binary, nil
	}
	info, err := os.Stat(path)
	if err != nil || info.Size() <= largestShim {
		return identify(ctx, path, dir, f.Env)
	}
	binary, err := identifyFile(ctx, path, info, dir, f.Env)
	if err == nil {
		f.found[path] = binary
	}
	return binary, err
}

func (f *Finder) locate(ctx context.Context, dir string) (string, error) {
	if f.Name != "" {
		path, err := process.LookPath(f.Env, f.Name)
		if err != nil {
			return "", fmt.Errorf("%w; give --terraform the name or path of Terraform or OpenTofu", err)
		}
		return unwrap(path), nil
	}
	for _, name := range []string{"terraform", "tofu"} {
		if path, err := process.LookPath(f.Env, name); err == nil {
			return unwrap(path), nil
		}
	}
	return f.download(ctx, dir)
}

// unwrap looks behind the wrappers of setup-terraform and setup-opentofu, which
// turn exit code 2 into 0 and copy the plan's secrets into the step's outputs.
// Both rename the real program to NAME-bin and leave it beside the wrapper.
func unwrap(path string) string {
	if wrapped, err := process.LookPath(nil, strings.TrimSuffix(path, ".exe")+"-bin"); err == nil {
		return wrapped
	}
	return path
}

var versionLine = regexp.MustCompile(`(?m)^(Terraform|OpenTofu) v(\d+\.\d+\.\d+\S*)`)

// identify runs in the target's directory, by which version managers choose.
func identify(ctx context.Context, path, dir string, env []string) (Binary, error) {
	cmd := process.Command{Path: path, Args: []string{"version"}, Dir: dir, Env: append(Scrub(env), "CHECKPOINT_DISABLE=1")}
	out, err := cmd.Output(ctx)
	if err != nil {
		return Binary{}, fmt.Errorf("running %s version: %w", path, err)
	}
	match := versionLine.FindStringSubmatch(string(out))
	if match == nil {
		return Binary{}, fmt.Errorf("%s is neither Terraform nor OpenTofu; choose one with --terraform", filepath.Base(path))
	}
	binary := Binary{Path: path, Version: match[2], OpenTofu: match[1] == "OpenTofu"}
	if !binary.OpenTofu && !binary.AtLeast(oldest) {
		return Binary{}, fmt.Errorf("%s is Terraform %s, and stackgate needs %s or later; upgrade it, or choose another with --terraform",
			path, binary.Version, oldest)
	}
	return binary, nil
}
