package policysource

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

// repository is a folder of a git repository at a ref, written as Terraform
// writes module sources: [git::]URL[//FOLDER][?ref=REF].
type repository struct {
	url, folder, ref string
	// written is the value without its query.
	written string
}

var (
	fullCommit  = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
	shortCommit = regexp.MustCompile(`^[0-9a-f]{7,39}$`)
	refName     = regexp.MustCompile(`^[^-+:^~*?\[\\\s][^:^~*?\[\\\s]*$`)
)

func parseGit(value string) (source, error) {
	written, query, _ := strings.Cut(value, "?")
	// PathUnescape keeps the plus sign of a tag such as v1.0+build.
	ref := ""
	for p := range strings.SplitSeq(query, "&") {
		switch name, v, _ := strings.Cut(p, "="); name {
		case "ref":
			if ref, _ = url.PathUnescape(v); !refName.MatchString(ref) {
				return nil, fmt.Errorf("%q is not a commit, tag or branch", v)
			}
		case "", "depth":
		default:
			return nil, fmt.Errorf("the parameter %q is not known; write URL//FOLDER?ref=COMMIT", name)
		}
	}
	if fullCommit.MatchString(strings.ToLower(ref)) {
		ref = strings.ToLower(ref)
	}
	r := repository{url: strings.TrimPrefix(written, "git::"), ref: cmp.Or(ref, "HEAD"), written: written}
	if wellKnownGit.MatchString(r.url) {
		r.url = "https://" + r.url
	}
	scheme := schemePrefix.FindString(r.url)
	address, folder, _ := strings.Cut(r.url[len(scheme):], "//")
	r.url = scheme + address
	if folder = path.Clean(folder); folder != "." {
		if !filepath.IsLocal(folder) {
			return nil, fmt.Errorf("the folder %q leads out of the repository", folder)
		}
		r.folder = folder
	}
	return r, nil
}

func (r repository) fill(ctx context.Context, f *Folder, opts Options) (string, error) {
	f.Name = path.Join(pathName(r.url), r.folder)
	clone, err := newClone(ctx, filepath.Join(f.temp, "git"), opts)
	if err != nil {
		return "", err
	}
	if f.Pin, err = r.fetch(ctx, clone); err != nil {
		return "", err
	}
	if fullCommit.MatchString(r.ref) && f.Pin != r.ref {
		return "", fmt.Errorf("%s is not a commit; it leads to the commit %s", r.ref, f.Pin)
	}
	if err := r.export(ctx, clone, f); err != nil || f.Pin == r.ref {
		return "", err
	}
	return Display(r.written + "?ref=" + f.Pin), nil
}

// fetch returns the commit of the ref.
func (r repository) fetch(ctx context.Context, c *clone) (string, error) {
	err := c.fetch(ctx, "--depth=1", "--", r.url, r.ref)
	if err != nil && strings.Contains(err.Error(), "shallow") {
		// A plain web server cannot serve part of a history.
		err = c.fetch(ctx, "--", r.url, r.ref)
	}
	if err == nil {
		return c.commit(ctx, "FETCH_HEAD")
	}
	if errors.Is(err, errTooLarge) || !fullCommit.MatchString(r.ref) && !shortCommit.MatchString(r.ref) {
		return "", err
	}
	// Some servers give out only what a branch or tag points at, and none expands a short commit.
	if err := c.fetch(ctx, "--", r.url, "+refs/heads/*:refs/all/heads/*", "+refs/tags/*:refs/all/tags/*"); err != nil {
		return "", err
	}
	commit, err := c.commit(ctx, r.ref)
	if err != nil {
		return "", fmt.Errorf("the repository has no commit %s", r.ref)
	}
	return commit, nil
}

func (r repository) export(ctx context.Context, c *clone, f *Folder) error {
	top := f.Pin + ":" + r.folder
	listing, err := c.output(ctx, "ls-tree", "-r", "-d", "-z", top)
	if err != nil {
		return fmt.Errorf("commit %s has no folder %q", f.Pin, r.folder)
	}
	for entry := range strings.SplitSeq(listing, "\x00") {
		if _, name, _ := strings.Cut(entry, "\t"); strings.HasPrefix(entry, "160000 ") {
			return fmt.Errorf("%s is a submodule, whose policies would be missed; name a folder without one, as URL//FOLDER", name)
		}
	}
	files, err := newTree(f.Dir)
	if err != nil {
		return err
	}
	defer files.close()
	return c.command("archive", "--format=tar", top).Stream(ctx, files.untar)
}
