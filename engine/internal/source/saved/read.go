package saved

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/internal/source"
	"github.com/stackgate/stackgate/internal/text"
)

const standardInput = "-"

// read reads the plan. A pipe may never end and cannot be interrupted, so the
// reading is left behind when ctx ends.
func read(ctx context.Context, t *source.Target) (*planjson.Plan, error) {
	var plan *planjson.Plan
	done := make(chan error, 1)
	go func() {
		var err error
		plan, err = open(t)
		done <- err
	}()
	select {
	case err := <-done:
		if onFile, ok := errors.AsType[*fs.PathError](err); ok {
			err = onFile.Err // the message names the file already
		}
		return plan, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func open(t *source.Target) (*planjson.Plan, error) {
	if t.PlanFile == standardInput {
		if t.Stdin == nil {
			return nil, errors.New("there is none")
		}
		return decode(t, t.Stdin, 0)
	}
	file, err := os.Open(t.Path(t.PlanFile))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > planjson.MaxBytes {
		return nil, planjson.ErrTooLarge
	}
	return decode(t, file, int(info.Size()))
}

// decode streams the plan, unless the files' expressions or whole-plan policies will need all of it.
func decode(t *source.Target, raw io.Reader, size int) (*planjson.Plan, error) {
	in := text.Reader(bufio.NewReaderSize(raw, 256<<10))
	if t.Dir == "" && !t.Needs.Document {
		return planjson.Read(in, t.Secrets)
	}
	whole := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := whole.ReadFrom(planjson.Limited(in)); err != nil {
		return nil, err
	}
	return planjson.Parse(whole.Bytes(), t.Secrets)
}
