package gate

import (
	"context"
	"os"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/work/discover"
)

// Query judges the existing resources that terraform query finds in one directory.
func Query(ctx context.Context, o Options) *result.Result {
	return execute(ctx, o, func(r *run, ctx context.Context) {
		paths, ok := r.resolvePaths()
		if !ok {
			return
		}
		if _, err := os.Stat(r.abs(paths[0])); err != nil || len(paths) > 1 {
			r.errorf("No such directory", "query takes one directory with .tfquery.hcl files, and %s is not one.", paths[0])
			return
		}
		j := &job{Target: discover.Target{Kind: engine.Query, Dir: paths[0]}, own: r.settings.For(paths[0])}
		j.head = &side{target: r.engineTarget(j.Target, j.own, false)}
		r.judgeAll(ctx, []*job{j}, r.newWaivers())
	})
}
