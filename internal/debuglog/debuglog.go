// Package debuglog carries a run's debug log to every stage.
//
// Log names, counts and durations, never values: a secret may be learnt only
// after its line is written.
package debuglog

import (
	"context"
	"log/slog"
)

type key struct{}

var silent = slog.New(slog.DiscardHandler)

// With returns a context whose work writes to the logger.
func With(ctx context.Context, logger *slog.Logger) context.Context {
	return context.WithValue(ctx, key{}, logger)
}

// From returns the run's logger, which discards everything unless a log was asked for.
func From(ctx context.Context) *slog.Logger {
	if logger, ok := ctx.Value(key{}).(*slog.Logger); ok {
		return logger
	}
	return silent
}
