// Package policysource turns a --policy value that is not a folder into one: an
// OPA bundle, a git repository at a ref, or an OCI artifact.
package policysource

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
)

// Options is what fetching needs from the run.
type Options struct {
	// WorkDir is the directory that a bundle's path is relative to.
	WorkDir string
	// Env is the run's environment, as KEY=value. It reaches git, and says where
	// Docker's registry credentials are.
	Env []string
	// Secrets, if set, receives the credentials written in a URL.
	Secrets *result.Secrets
}

// Folder is a source, unpacked into a temporary directory.
type Folder struct {
	// Dir holds the policies.
	Dir string
	// DataDir holds the source's own data, laid out as for --data. It is empty
	// when there is none.
	DataDir string
	// Name stands for Dir in messages. It reads as a relative path, and holds no credentials.
	Name string
	// Pin is the commit or digest that was fetched. A local bundle has none.
	Pin string

	temp string
}

// Close removes the folder.
func (f *Folder) Close() error { return os.RemoveAll(f.temp) }

// Is reports whether a --policy value is for Fetch, as opposed to a local folder.
func Is(value string) bool { return kindOf(value) != localFolder }

// IsRemote reports whether a --policy value names something outside the work tree.
func IsRemote(value string) bool { return Is(value) && kindOf(value) != localBundle }

// Fetch downloads and unpacks a source. The folder is nil if there is an error;
// otherwise the caller closes it. A source that is not pinned gives a warning.
func Fetch(ctx context.Context, value string, opts Options) (*Folder, []result.Diagnostic) {
	secrets := credentialsIn(value)
	if opts.Secrets != nil {
		for _, s := range secrets {
			opts.Secrets.Add(s)
		}
	}
	folder, pinned, err := fetch(ctx, value, opts)
	if err != nil {
		return nil, []result.Diagnostic{result.Errorf(result.Position{}, "Cannot get the policies at "+Display(value),
			"%s.", strings.TrimRight(hide(err.Error(), secrets), ".\n"))}
	}
	if pinned == "" {
		return folder, nil
	}
	return folder, []result.Diagnostic{result.Warningf(result.Position{}, "Policies are not pinned",
		"%s is %s now, and can change without a change here. Pin it: %s", Display(value), folder.Pin, pinned)}
}

// A source fills a folder. Unless it is pinned already, it returns its pinned
// form, without credentials.
type source interface {
	fill(ctx context.Context, f *Folder, opts Options) (pinned string, err error)
}

func fetch(ctx context.Context, value string, opts Options) (*Folder, string, error) {
	src, err := parse(value)
	if err != nil {
		return nil, "", err
	}
	temp, err := os.MkdirTemp("", "stackgate-policy-")
	if err != nil {
		return nil, "", err
	}
	folder := &Folder{Dir: filepath.Join(temp, "policy"), temp: temp}
	pinned, err := src.fill(ctx, folder, opts)
	if err != nil {
		if ctx.Err() != nil {
			err = fmt.Errorf("the run was stopped: %w", context.Cause(ctx))
		}
		return nil, "", errors.Join(err, folder.Close())
	}
	return folder, pinned, nil
}

func parse(value string) (source, error) {
	switch kindOf(value) {
	case localBundle:
		return bundleFile(value), nil
	case remoteBundle:
		return parseBundleURL(value)
	case gitRepository:
		return parseGit(value)
	case ociArtifact:
		return parseOCI(value)
	default:
		return nil, errors.New("this is not a folder, a bundle (.tar.gz), a git URL (git::URL//FOLDER?ref=COMMIT) " +
			"or an OCI reference (oci://HOST/NAME@DIGEST)")
	}
}
