package terraform

import (
	"bufio"
	"context"
	"io"
	"regexp"

	"github.com/stackgate/stackgate/internal/fspath"
)

var installedLine = regexp.MustCompile(`^- (\S+) in (.+)$`)

// Download is Get, and returns the absolute directory of each module that
// arrived, by its key. It reads them off the output, because Terraform writes
// no modules.json when it finds fault with what it fetched.
func (r Runner) Download(ctx context.Context) (map[string]string, Diagnostics) {
	dirs := map[string]string{}
	diags := r.run(ctx, []string{"get", "-no-color"}, func(stdout io.Reader) error {
		lines := bufio.NewScanner(stdout)
		for lines.Scan() {
			if match := installedLine.FindStringSubmatch(lines.Text()); match != nil {
				dirs[match[1]] = fspath.Abs(r.Dir, match[2])
			}
		}
		return lines.Err()
	})
	return dirs, diags
}
