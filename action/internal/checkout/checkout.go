// Package checkout is the job's work tree, with the credentials to fetch what a shallow clone lacks.
package checkout

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/stackgate/stackgate/internal/git"
	"github.com/stackgate/stackgate/internal/process"
)

// ErrMissing is for work that cannot be done without a checkout.
var ErrMissing = errors.New("the working directory is not a git checkout. Run actions/checkout first, on a runner that has git")

// Checkout is a work tree.
type Checkout struct {
	*git.Repo
	// Dir is the working directory, from the top, with forward slashes.
	Dir string
}

// Open returns nil outside a repository, and the environment in which others can read the checkout. Only its
// own git commands get the token, so that it is never in a file or an argument that Terraform could read.
func Open(dir string, env []string, server, token string) (*Checkout, []string) {
	repo := git.Find(dir, env)
	if repo == nil {
		return nil, env
	}
	// In a container job the checkout belongs to another user.
	env = withGitConfig(env, "safe.directory", filepath.ToSlash(repo.Top))
	repo = git.Find(repo.Top, env)
	if token != "" {
		// The empty value drops a header that actions/checkout has kept: GitHub refuses two.
		header := "http." + server + "/.extraheader"
		repo.Env = withGitConfig(withGitConfig(repo.Env, header, ""), header, "Authorization: Basic "+BasicAuth(token))
	}
	dir, _ = filepath.Rel(repo.Top, dir)
	return &Checkout{Repo: repo, Dir: filepath.ToSlash(dir)}, env
}

func withGitConfig(env []string, key, value string) []string {
	n, _ := strconv.Atoi(process.Getenv(env, "GIT_CONFIG_COUNT"))
	return append(slices.Clip(env), fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", n, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, value),
		fmt.Sprintf("GIT_CONFIG_COUNT=%d", n+1))
}

// BasicAuth is a token as git sends it.
func BasicAuth(token string) string {
	if token == "" {
		return ""
	}
	return base64.StdEncoding.EncodeToString([]byte("x-access-token:" + token))
}

// Path turns a name that is absolute, or starts at the working directory, into one that starts at the top.
func (c *Checkout) Path(name string) string {
	if rel, err := filepath.Rel(c.Top, name); err == nil && filepath.IsAbs(name) {
		return filepath.ToSlash(rel)
	}
	return path.Join(c.Dir, filepath.ToSlash(name))
}

// Files gives the files, links and submodules of the commit that is checked out.
func (c *Checkout) Files(ctx context.Context) (map[string]bool, error) {
	list, err := c.Run(ctx, "ls-tree", "-r", "-z", "--name-only", "HEAD")
	return Names(list), err
}

// Names reads a list that git has written with -z.
func Names(list string) map[string]bool {
	set := map[string]bool{}
	for name := range strings.SplitSeq(list, "\x00") {
		set[name] = true
	}
	delete(set, "")
	return set
}

func (c *Checkout) has(ctx context.Context, ref string) bool {
	_, err := c.Resolve(ctx, ref)
	return err == nil
}

// fetch takes a depth option only in a shallow clone, so that a full one stays full.
func (c *Checkout) fetch(ctx context.Context, depth string, refs ...string) error {
	args := []string{"-c", "gc.auto=0", "-c", "maintenance.auto=false", "fetch", "--quiet", "--no-tags", "--no-recurse-submodules"}
	if shallow, _ := c.Run(ctx, "rev-parse", "--is-shallow-repository"); strings.TrimSpace(shallow) == "true" {
		args = append(args, depth)
	}
	if _, err := c.Run(ctx, slices.Concat(args, []string{"--", "origin"}, refs)...); err != nil {
		return fmt.Errorf("fetching %s from origin failed; the token needs contents: read. %w", strings.Join(refs, " "), err)
	}
	return nil
}

// Need fetches those of the commits that are missing, without their history.
func (c *Checkout) Need(ctx context.Context, commits ...string) error {
	missing := slices.DeleteFunc(slices.Clone(commits), func(commit string) bool { return c.has(ctx, commit) })
	if len(missing) == 0 {
		return nil
	}
	return c.fetch(ctx, "--depth=1", missing...)
}

// Parting returns the commit where HEAD parted from a ref, which may be a
// branch of origin. It fetches the whole history only if it has to.
func (c *Checkout) Parting(ctx context.Context, ref string) (string, error) {
	if commit, err := c.MergeBase(ctx, ref); err == nil {
		return commit, nil
	}
	refs := []string{"+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/tags/*"}
	if git.IsCommitID(ref) {
		refs = []string{ref}
	}
	if err := c.fetch(ctx, "--unshallow", refs...); err != nil {
		return "", err
	}
	if remote := "origin/" + strings.TrimPrefix(ref, "refs/heads/"); !c.has(ctx, ref) && c.has(ctx, remote) {
		ref = remote
	}
	return c.MergeBase(ctx, ref)
}

// Parents reads the commit itself, because a shallow clone hides them from git's other commands.
func (c *Checkout) Parents(ctx context.Context, commit string) ([]string, error) {
	object, err := c.Run(ctx, "cat-file", "commit", commit)
	header, _, _ := strings.Cut(object, "\n\n")
	var parents []string
	for line := range strings.SplitSeq(header, "\n") {
		if parent, ok := strings.CutPrefix(line, "parent "); ok {
			parents = append(parents, parent)
		}
	}
	return parents, err
}

// Since lists a commit and its first parents, down to an earlier one and without it.
// It is false if that commit is not within limit steps, as after a force push.
func (c *Checkout) Since(ctx context.Context, earlier, commit string, limit int) ([]string, bool) {
	for fetched := false; ; fetched = true {
		out, _ := c.Run(ctx, "rev-list", "--first-parent", "--max-count="+strconv.Itoa(limit+1), "--end-of-options", commit, "--")
		commits := strings.Fields(out)
		if i := slices.Index(commits, earlier); i >= 0 {
			return commits[:i], true
		}
		if fetched || c.fetch(ctx, "--depth="+strconv.Itoa(limit+1), commit) != nil {
			return nil, false
		}
	}
}

// Contains reports whether a commit is in the history of a ref.
func (c *Checkout) Contains(ctx context.Context, ref, commit string) bool {
	_, err := c.Run(ctx, "merge-base", "--is-ancestor", "--end-of-options", commit, ref)
	return err == nil
}

// OnBranch reports whether a commit is in the history of a branch of origin.
func (c *Checkout) OnBranch(ctx context.Context, commit, branch string) (bool, error) {
	if c.Contains(ctx, "refs/remotes/origin/"+branch, commit) {
		return true, nil
	}
	for _, depth := range []string{"--depth=20", "--unshallow"} {
		if err := c.fetch(ctx, depth, "refs/heads/"+branch); err != nil {
			return false, err
		}
		if c.Contains(ctx, "FETCH_HEAD", commit) {
			return true, nil
		}
	}
	return false, nil
}
