package engine

import (
	"context"
	"path/filepath"
	"sync"

	"github.com/stackgate/stackgate/engine/internal/source"
	"github.com/stackgate/stackgate/engine/internal/written"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/git"
)

// findCredentials makes a secret of each credential in a plan, whether or not a rule looks for them.
func findCredentials(ctx context.Context, t *source.Target, plan *result.Plan) {
	scan := written.Scan{Secrets: t.Secrets, List: t.Needs.Secrets}
	if repo := git.Find(t.Path(t.Dir), t.Env); repo != nil {
		tracked := sync.OnceValue(func() map[string]bool {
			paths, err := repo.Tracked(ctx)
			if err != nil {
				return nil
			}
			set := map[string]bool{}
			for _, path := range paths {
				set[filepath.Join(repo.Top, path)] = true
			}
			return set
		})
		scan.Committed = func(file string) bool { return tracked() == nil || tracked()[t.Path(file)] }
	}
	scan.Plan(plan)
}
