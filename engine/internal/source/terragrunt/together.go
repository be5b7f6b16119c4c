package terragrunt

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	tg "github.com/stackgate/stackgate/internal/lang/terragrunt"
)

// mostTogether bounds what a shard renders for others.
const mostTogether = 64

type digest [sha256.Size]byte

func (t tree) digest() digest { return sha256.Sum256(fmt.Appendf(nil, "%q %q", t.dir, t.files)) }

// renderOwn renders the unit with its neighbours, since starting Terragrunt costs ten times as much as a unit.
// They are read with no host, so a unit that needed one has another copy, and is rendered by itself. So is one that fails.
func (u *unit) renderOwn(ctx context.Context) (cty.Value, error) {
	t, own := u.target, copyOf(u.Unit)
	if names := t.Dependencies.Units; len(names) > 1 && slices.Contains(names, t.Dir) {
		first := slices.Index(names, t.Dir) / mostTogether * mostTogether
		rendered, _ := once(t, fmt.Sprint("render ", first), func() (map[digest]cty.Value, error) {
			var trees []tree
			for _, name := range names[first:min(first+mostTogether, len(names))] {
				if other, diags := reader(t).Read(t.Path(name), tg.Host{}); other.Files != "" && !diags.HasErrors() {
					trees = append(trees, copyOf(other))
				}
			}
			return u.program.renderAll(ctx, trees), nil
		})
		if v, found := rendered[own.digest()]; found {
			return v, nil
		}
	}
	return u.program.render(ctx, own)
}

// renderAll leaves out whatever fails.
func (p program) renderAll(ctx context.Context, units []tree) map[digest]cty.Value {
	top, err := os.MkdirTemp(p.temp, "render-")
	if err != nil {
		return nil
	}
	defer os.RemoveAll(top)
	dirs := map[digest]string{}
	for i, unit := range units {
		if dirs[unit.digest()], err = unit.writeBelow(filepath.Join(top, strconv.Itoa(i))); err != nil {
			return nil
		}
	}
	_, _ = p.command(top, "render", "--json", "--all", "--write", "--working-dir", top).Output(ctx)
	rendered := map[digest]cty.Value{}
	for key, dir := range dirs {
		content, _ := os.ReadFile(filepath.Join(dir, "terragrunt.rendered.json"))
		if v, ok := decode(content); ok {
			rendered[key] = v
		}
	}
	return rendered
}
