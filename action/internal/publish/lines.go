package publish

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"

	"github.com/stackgate/stackgate/action/internal/checkout"
)

var hunkHeader = regexp.MustCompile(`(?m)^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@`)

// lineMap finds the lines of the checkout in the commit that GitHub shows. They
// differ where the test merge has brought in changes from the base branch.
type lineMap struct {
	checkout *checkout.Checkout
	// blobs is the address of the repository's files, less the commit.
	blobs         string
	shown, merged string
	tracked       map[string]bool
	// diffs has the files that differ. Each is compared when it is first asked about.
	diffs map[string]func() []hunk
}

// hunk says that some lines of the checkout, from start, are others in the commit.
type hunk struct{ start, count, newStart, newCount int }

// mapLines never fails: without git's help, lines simply go without links.
func (p Place) mapLines(ctx context.Context) *lineMap {
	c := p.Checkout
	m := &lineMap{checkout: c, blobs: p.repositoryURL() + "/blob/", shown: p.Event.Commit, diffs: map[string]func() []hunk{}}
	if c == nil {
		return m
	}
	m.merged, _ = c.Resolve(ctx, "HEAD")
	m.tracked, _ = c.Files(ctx)
	diff := func(args ...string) string {
		out, _ := c.Run(ctx, append([]string{"--literal-pathspecs", "diff", "--text", "--no-renames", "--no-ext-diff", "--no-color"}, args...)...)
		return out
	}
	for file := range checkout.Names(diff("--name-only", "-z", "--end-of-options", "HEAD", m.shown, "--")) {
		m.diffs[file] = sync.OnceValue(func() []hunk {
			return parseHunks(diff("--unified=0", "--end-of-options", "HEAD", m.shown, "--", file))
		})
	}
	return m
}

func parseHunks(patch string) []hunk {
	number := func(s string) int {
		n, _ := strconv.Atoi(cmp.Or(s, "1"))
		return n
	}
	var hunks []hunk
	for _, m := range hunkHeader.FindAllStringSubmatch(patch, -1) {
		hunks = append(hunks, hunk{number(m[1]), number(m[2]), number(m[3]), number(m[4])})
	}
	return hunks
}

// follow returns a line's number after the hunks. For a line that they replace, it is the nearest.
func follow(hunks []hunk, line int) (moved int, exact bool) {
	moved = line
	for _, h := range hunks {
		switch {
		case line >= h.start+max(h.count, 1):
			moved += h.newCount - h.count
		case line >= h.start && h.count > 0:
			return max(h.newStart, 1), false
		}
	}
	return moved, true
}

// locate returns the path from the repository's top, and the line in the shown
// commit. The path is empty for a file that is not in the repository.
func (m *lineMap) locate(file string, line int) (path string, shown int, exact bool) {
	line = max(line, 1)
	if m.checkout == nil {
		if !filepath.IsLocal(file) {
			return "", 0, false
		}
		return file, line, true
	}
	path = m.checkout.Path(file)
	if !m.tracked[path] {
		return "", 0, false
	}
	if diff := m.diffs[path]; diff != nil {
		shown, exact = follow(diff(), line)
		return path, shown, exact
	}
	return path, line, true
}

// span is locate for lines that must all be the same in the shown commit, with nothing between them.
func (m *lineMap) span(file string, first, last int) (path string, start int, exact bool) {
	path, start, exact = m.locate(file, first)
	for line := first + 1; exact && line <= last; line++ {
		_, shown, same := m.locate(file, line)
		exact = same && shown-start == line-first
	}
	return path, start, exact
}

func (m *lineMap) link(file string, line int) string {
	path, shown, exact := m.locate(file, line)
	commit := m.shown
	if path == "" || commit == "" {
		return ""
	}
	if !exact {
		commit, shown = m.merged, max(line, 1)
	}
	return fmt.Sprintf("%s%s/%s#L%d", m.blobs, commit, (&url.URL{Path: path}).EscapedPath(), shown)
}
