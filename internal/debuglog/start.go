package debuglog

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"strings"
	"time"
)

// Debug is the level that turns the log on.
const Debug = "debug"

// Start gives the context a logger if the level asks for one. An empty level
// is STACKGATE_LOG's. Each line goes to write, after hide has seen every value
// in it: quoting might put a secret in a form that hide does not know.
func Start(ctx context.Context, level string, env []string, hide func(string, ...string) string, write func(line string)) context.Context {
	for _, entry := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(entry, "STACKGATE_LOG="); ok {
			level = cmp.Or(level, value)
			break
		}
	}
	if !strings.EqualFold(level, Debug) {
		return ctx
	}
	return With(ctx, slog.New(slog.NewTextHandler(lines(write), &slog.HandlerOptions{
		Level: slog.LevelDebug,
		ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
			switch kind := a.Value.Kind(); {
			case kind == slog.KindTime:
				return slog.String(a.Key, a.Value.Time().Format("15:04:05.000"))
			case kind == slog.KindDuration:
				return slog.Duration(a.Key, a.Value.Duration().Round(time.Millisecond))
			case kind == slog.KindAny && a.Value.Any() == nil:
				return slog.Attr{}
			case kind == slog.KindString, kind == slog.KindAny:
				return slog.String(a.Key, hide(a.Value.String()))
			}
			return a
		},
	})))
}

// lines relies on slog's handlers, which write a record in one call.
type lines func(string)

func (write lines) Write(record []byte) (int, error) {
	write(strings.TrimSuffix(string(record), "\n"))
	return len(record), nil
}

// Stage logs that a stage starts. The function that it returns logs how long it took.
func Stage(ctx context.Context, name string, about ...any) (done func()) {
	logger, started := From(ctx).With("stage", name).With(about...), time.Now()
	logger.Debug("stage started")
	return func() { logger.Debug("stage finished", "duration", time.Since(started)) }
}
