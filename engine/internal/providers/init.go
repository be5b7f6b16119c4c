package providers

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/mirror"
	"github.com/stackgate/stackgate/engine/internal/terraform"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// initRoot is a temporary root module that only requires providers. Installing
// through init keeps the user's mirrors, credentials and signature checks.
type initRoot struct {
	binary terraform.Binary
	env    []string
	cache  cache
	wants  []want
	// upgrade says that the locks are only our last choices, which spare a
	// download if there is still nothing newer.
	upgrade bool

	dir string
	// inUse says that a package stayed in dir, because the cache would not take it.
	inUse bool
}

func (r *initRoot) install(ctx context.Context) (map[string]installed, error) {
	offered, err := r.run(ctx, true)
	if err != nil && offered && ctx.Err() == nil {
		// The fault may be a damaged package in the cache.
		r.remove()
		_, err = r.run(ctx, false)
	}
	if err != nil {
		return nil, err
	}
	lock, err := readLock(filepath.Join(r.dir, config.LockFile))
	if err != nil {
		return nil, err
	}
	packages := map[string]installed{}
	for _, w := range r.wants {
		if packages[w.key], err = r.collect(w, lock.entry(w.address)); err != nil {
			return nil, &Error{w.source, fmt.Sprintf("%s init did not install the provider: %v.", r.binary.Product(), err)}
		}
	}
	return packages, nil
}

func (r *initRoot) run(ctx context.Context, reuse bool) (offered bool, err error) {
	if err := r.create(); err != nil {
		return false, &Error{Reason: fmt.Sprintf("Preparing to install providers: %v.", err)}
	}
	var locks []lockEntry
	for _, w := range r.wants {
		if w.lock.Version != "" && (reuse || !r.upgrade) {
			locks = append(locks, w.lock)
		}
	}
	if reuse {
		offered = r.offerStored()
	}
	err = errors.Join(
		r.linkVendored(),
		os.WriteFile(filepath.Join(r.dir, "main.tf"), r.configuration(), 0o600),
		os.WriteFile(filepath.Join(r.dir, config.LockFile), encodeLock(locks), 0o600))
	if err != nil {
		return false, &Error{Reason: fmt.Sprintf("Preparing to install providers: %v.", err)}
	}
	runner := terraform.Runner{Binary: r.binary, Dir: r.dir, DataDir: filepath.Join(r.dir, "data"), TempDir: r.dir, Env: r.env}
	if r.upgrade {
		runner.ExtraEnv = []string{"TF_CLI_ARGS_init=-upgrade"}
	}
	return offered, r.explain(runner.Init(ctx, terraform.InitOptions{NoBackend: true}))
}

// linkVendored shows init the root's own mirror, which it uses unless the CLI configuration has provider_installation.
func (r *initRoot) linkVendored() error {
	i := slices.IndexFunc(r.wants, func(w want) bool { return w.vendored != "" })
	if i < 0 {
		return nil
	}
	link := filepath.Join(r.dir, VendorDir)
	if err := os.MkdirAll(filepath.Dir(link), 0o700); err != nil {
		return err
	}
	return mirror.Link(r.wants[i].vendored, link)
}

// create makes the folder in the cache if it can, so that packages need no copying.
func (r *initRoot) create() (err error) {
	if staging := r.cache.path("staging"); r.cache != "" && os.MkdirAll(staging, 0o700) == nil {
		removeAbandoned(staging)
		if r.dir, err = os.MkdirTemp(staging, ""); err == nil {
			return nil
		}
	}
	r.dir, err = os.MkdirTemp("", "stackgate-providers-")
	return err
}

// removeAbandoned clears away the downloads of runs that were killed.
func removeAbandoned(staging string) {
	entries, _ := os.ReadDir(staging)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.RemoveAll(filepath.Join(staging, entry.Name()))
		}
	}
}

func (r *initRoot) remove() { _ = os.RemoveAll(r.dir) }

func (r *initRoot) configuration() []byte {
	file := hclwrite.NewEmptyFile()
	required := file.Body().AppendNewBlock("terraform", nil).Body().AppendNewBlock("required_providers", nil).Body()
	for n, w := range r.wants {
		entry := map[string]cty.Value{"source": cty.StringVal(w.address.String())}
		if len(w.constraints) > 0 {
			entry["version"] = cty.StringVal(strings.Join(w.constraints, ", "))
		}
		required.SetAttributeValue(fmt.Sprintf("p%d", n), cty.ObjectVal(entry))
	}
	return file.Bytes()
}

func (r *initRoot) packageDir(w want, version string) string {
	return filepath.Join(r.dir, "data", "providers", w.address.String(), version, platform)
}

// offerStored shows init the locked packages that the cache has. It checks
// their hashes, and downloads only those that differ.
func (r *initRoot) offerStored() (offered bool) {
	for _, w := range r.wants {
		stored, link := r.cache.path(w.packageName(w.lock.Version)), r.packageDir(w, w.lock.Version)
		if _, err := os.Stat(stored); err != nil || r.cache == "" || len(w.lock.Hashes) == 0 {
			continue
		}
		if os.MkdirAll(filepath.Dir(link), 0o700) == nil && os.Symlink(stored, link) == nil {
			offered = true
		}
	}
	return offered
}

// collect finds what init installed. A download moves to the cache; a link to
// a mirror or to the user's plugin cache is followed.
func (r *initRoot) collect(w want, chosen lockEntry) (installed, error) {
	dir := r.packageDir(w, chosen.Version)
	info, err := os.Lstat(dir)
	if err != nil && w.override != "" {
		// Init skips such a provider. It has no version, and is built too often to be remembered.
		executable, err := findExecutable(w.override, w.address.Type)
		if err != nil {
			return installed{}, fmt.Errorf("dev_overrides in the CLI configuration names %s for it, and %w", w.override, err)
		}
		return installed{Version: "0.0.0", File: stamp(executable)}, nil
	}
	if err != nil {
		return installed{}, err
	}
	lasting := true
	if !info.IsDir() {
		if dir, err = filepath.EvalSymlinks(dir); err != nil {
			return installed{}, err
		}
	} else if w.vendored != "" {
		// An archive from one repository must not take a release's place in the cache.
		r.inUse, lasting = true, false
	} else if stored, err := r.cache.store(w.packageName(chosen.Version), dir); err == nil {
		dir = stored
	} else {
		r.inUse, lasting = true, false
	}
	executable, err := findExecutable(dir, w.address.Type)
	if err != nil {
		return installed{}, err
	}
	pkg := installed{Version: chosen.Version, Hashes: chosen.Hashes, File: stamp(executable), Chosen: time.Now()}
	if lasting {
		r.cache.remember(w, pkg)
	}
	return pkg, nil
}

// explain gives init's errors as one, blaming a provider if they name only one.
func (r *initRoot) explain(diags terraform.Diagnostics) error {
	var reasons []string
	for _, d := range diags {
		if d.IsError() {
			reasons = append(reasons, strings.TrimSuffix(d.Summary+": "+d.Detail, ": "))
		}
	}
	if len(reasons) == 0 {
		return nil
	}
	failure := &Error{Reason: strings.Join(reasons, "\n")}
	blamed := slices.DeleteFunc(slices.Clone(r.wants), func(w want) bool {
		return len(r.wants) > 1 && !strings.Contains(failure.Reason, w.address.Namespace+"/"+w.address.Type)
	})
	if len(blamed) == 1 {
		failure.Source = blamed[0].source
	}
	return failure
}
