package eval

import "github.com/stackgate/stackgate/engine/result"

// Known implements result.Tracer.
func (t *tracer) Known(result.Path) *result.Partial { return nil }
