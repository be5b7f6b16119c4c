package sandbox

import "context"

// Context ends when the evaluation must stop.
func (w *Watch) Context() context.Context { return w.ctx }
