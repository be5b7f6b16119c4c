package memory

import (
	"context"
	"errors"
	"runtime"
	"testing"
)

func TestMemoryPastTheLimitStopsTheRun(t *testing.T) {
	ctx, stop := context.WithCancelCause(t.Context())
	runtime.GC()
	Watch(ctx, 1, stop)
	if cause := context.Cause(ctx); !errors.Is(cause, ErrLimit) {
		t.Errorf("stopped by %v", cause)
	}
}
