package engine

import (
	"context"

	"github.com/stackgate/stackgate/engine/internal/batch"
)

// Together calls work for each index below n, one at a time, and has the previews of roots and
// Terragrunt units that they plan with the given context share runs of Terraform. Each plan is as it would be alone.
//
// A call pauses in Plan until all the others have too, or have returned. So none
// may wait for another, and each must call Plan from its own goroutine.
func (e *Engine) Together(ctx context.Context, n int, work func(ctx context.Context, i int)) {
	defer e.run.Begin()()
	batch.Together(ctx, n, work)
}
