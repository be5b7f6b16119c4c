package git

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/internal/process"
)

const deepen = "Fetch more history: git fetch --unshallow, or fetch-depth: 0 in actions/checkout"

// Resolve returns the commit that a ref names.
func (r *Repo) Resolve(ctx context.Context, ref string) (string, error) {
	out, err := r.Run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	commit := strings.TrimSpace(out)
	switch {
	case err == nil && !strings.HasPrefix(commit, "^"):
		return commit, nil
	case err != nil && !answeredNo(err):
		return "", err
	case r.shallow(ctx):
		return "", fmt.Errorf("there is no commit %q in this shallow clone. %s", ref, deepen)
	default:
		return "", fmt.Errorf("there is no commit %q in this repository. Check the spelling, or fetch it", ref)
	}
}

// MergeBase returns the commit at which HEAD and the ref parted.
func (r *Repo) MergeBase(ctx context.Context, ref string) (string, error) {
	commit, err := r.Resolve(ctx, ref)
	if err != nil {
		return "", err
	}
	out, err := r.Run(ctx, "merge-base", commit, "HEAD")
	switch {
	case err == nil:
		return strings.TrimSpace(out), nil
	case !answeredNo(err):
		return "", err
	case r.shallow(ctx):
		return "", fmt.Errorf("this clone is too shallow to find where HEAD and %q parted. %s", ref, deepen)
	default:
		return "", fmt.Errorf("HEAD and %q have no commit in common", ref)
	}
}

// answeredNo tells git's exit code 1, which is an answer, from its failures.
func answeredNo(err error) bool {
	exit, ok := errors.AsType[*process.ExitError](err)
	return ok && exit.Code == 1
}

func (r *Repo) shallow(ctx context.Context) bool {
	out, err := r.Run(ctx, "rev-parse", "--is-shallow-repository")
	return err == nil && strings.TrimSpace(out) == "true"
}

// Changed lists the paths, from the top, that differ between a commit and the
// work tree. That includes untracked files, and both names of a renamed one.
func (r *Repo) Changed(ctx context.Context, commit string) ([]string, error) {
	tracked, err := r.list(ctx, "-c", "diff.autoRefreshIndex=true", "diff", "--name-only", "-z", "--no-renames",
		"--no-ext-diff", "--no-relative", "--ignore-submodules=none", commit, "--")
	if err != nil {
		return nil, err
	}
	untracked, err := r.list(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return nil, err
	}
	paths := trimSlashes(append(tracked, untracked...))
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

// Ignored lists the untracked paths, from the top, that git ignores. A
// directory stands for everything in it.
func (r *Repo) Ignored(ctx context.Context) ([]string, error) {
	paths, err := r.list(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	return trimSlashes(paths), err
}

func trimSlashes(paths []string) []string {
	for i, path := range paths {
		paths[i] = strings.TrimSuffix(path, "/")
	}
	return paths
}

// Tracked lists the files, links and submodules in the index, from the top.
func (r *Repo) Tracked(ctx context.Context) ([]string, error) {
	return r.list(ctx, "ls-files", "-z")
}

var commitID = regexp.MustCompile(`^[0-9a-f]{40,64}$`)

// IsCommitID reports whether a ref is a commit's whole id.
func IsCommitID(ref string) bool { return commitID.MatchString(ref) }
