package providers

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/stackgate/stackgate/internal/fspath"
)

const (
	terraformRegistry = "registry.terraform.io"
	openTofuRegistry  = "registry.opentofu.org"
	platform          = runtime.GOOS + "_" + runtime.GOARCH
)

// VendorDir is the mirror in a root module's directory.
const VendorDir = "terraform.d/plugins"

// want is all that decides which package a provider is.
type want struct {
	source string
	// address is what the binary installs.
	address     tfaddr.Provider
	constraints []string
	// lock has no version if the provider is not locked.
	lock lockEntry
	// vendored is the root's own mirror, if that has the provider. override is its folder in dev_overrides, if it has one.
	vendored, override string
	// key changes whenever the answer may.
	key string
}

func resolve(request Request, env []string) ([]want, error) {
	lock, err := readLock(request.LockFile)
	if err != nil {
		return nil, err
	}
	origins := findOrigins(env)
	var wants []want
	for _, r := range merge(request.Requirements) {
		address, err := tfaddr.ParseProviderSource(r.Source)
		if err != nil {
			return nil, &Error{r.Source, err.Error()}
		}
		if address.IsBuiltIn() {
			continue
		}
		if request.Binary.OpenTofu && !r.HostWritten && address.Hostname == terraformRegistry {
			address.Hostname = openTofuRegistry
		}
		w := want{source: r.Source, address: address, constraints: r.Constraints, lock: lock.entry(address)}
		if lock != nil && request.LockIsComplete && w.lock.Version == "" {
			return nil, &Error{r.Source, "The provider is missing from .terraform.lock.hcl. " +
				"Run `terraform stacks providers-lock` and commit the file."}
		}
		origins := origins
		if fspath.Exists(filepath.Join(request.Vendored, address.String())) && request.Vendored != "" {
			w.vendored, origins.mirrors = request.Vendored, append(slices.Clip(origins.mirrors), request.Vendored)
		}
		w.override = origins.override(address)
		w.key = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q %q %q",
			request.Binary.Product(), platform, address, w.constraints, w.lock.Version, w.lock.Hashes, origins.fingerprint(address))))
		wants = append(wants, w)
	}
	return wants, nil
}

// merge gives one requirement per source, in an order that does not depend on the caller's.
func merge(requirements []Requirement) []Requirement {
	var merged []Requirement
	bySource := func(a, b Requirement) int { return strings.Compare(a.Source, b.Source) }
	for _, r := range slices.SortedFunc(slices.Values(requirements), bySource) {
		if len(merged) == 0 || merged[len(merged)-1].Source != r.Source {
			merged = append(merged, Requirement{Source: r.Source})
		}
		last := &merged[len(merged)-1]
		last.HostWritten = last.HostWritten || r.HostWritten
		all := slices.DeleteFunc(slices.Concat(last.Constraints, r.Constraints), func(c string) bool { return strings.TrimSpace(c) == "" })
		slices.Sort(all)
		last.Constraints = slices.Compact(all)
	}
	return merged
}

// Twin is the same provider in the other public registry, or "" if it is in neither.
func Twin(source string) string {
	switch host, rest, _ := strings.Cut(source, "/"); host {
	case terraformRegistry:
		return openTofuRegistry + "/" + rest
	case openTofuRegistry:
		return terraformRegistry + "/" + rest
	default:
		return ""
	}
}
