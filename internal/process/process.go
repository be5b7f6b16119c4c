// Package process runs child processes so that neither they nor their own
// children outlive the call.
package process

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/stackgate/stackgate/internal/debuglog"
)

const (
	// grace is how long an interrupted child has to end by itself.
	grace = time.Second
	// maxStderr bounds what is kept of a child's error output.
	maxStderr = 64 << 10
)

// Command is a program to run. It has no terminal, so it cannot wait at a prompt.
type Command struct {
	// Path is the program; see LookPath.
	Path string
	Args []string
	Dir  string
	// Env is the child's whole environment. Nothing is inherited.
	Env   []string
	Stdin io.Reader
}

// ExitError reports a child that failed or was killed.
type ExitError struct {
	Program string
	// Code is the exit code, or -1 after a signal.
	Code int
	// Status reads like "exit status 1" or "signal: killed".
	Status string
	// Stderr is the start of the child's error output.
	Stderr string
}

func (e *ExitError) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("%s ended with %s", e.Program, e.Status)
	}
	return fmt.Sprintf("%s ended with %s: %s", e.Program, e.Status, e.Stderr)
}

// Output runs the command and returns its standard output.
func (c Command) Output(ctx context.Context) ([]byte, error) {
	var out []byte
	err := c.Stream(ctx, func(r io.Reader) (err error) {
		out, err = io.ReadAll(r)
		return err
	})
	return out, err
}

// Stream runs the command and hands its standard output to read. It returns
// once the child and everything that it started have ended.
//
// When ctx ends or read fails, the child is interrupted, then killed. The error
// is ctx's cause, else an *ExitError if the child failed by itself, else read's.
func (c Command) Stream(ctx context.Context, read func(io.Reader) error) (err error) {
	defer func(began time.Time) {
		exit := "0"
		if failed, ok := errors.AsType[*ExitError](err); ok {
			exit = strings.TrimPrefix(failed.Status, "exit status ")
		} else if err != nil {
			exit = "not started, or stopped"
		}
		debuglog.From(ctx).Debug("child process", "program", filepath.Base(c.Path), "command", c.subcommand(), "dir", c.Dir, "duration", time.Since(began), "exit", exit)
	}(time.Now())
	running, stop := context.WithCancel(ctx)
	defer stop()
	stdout, wait, err := c.start(running)
	if err != nil {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return err
	}
	defer stdout.Close()
	// A daemon that left the group could hold the pipe open for ever.
	defer context.AfterFunc(ctx, func() { stdout.Close() })()

	readErr := read(stdout)
	if readErr != nil {
		// The delay lets a child that is already failing give its own reason.
		defer time.AfterFunc(grace/4, func() { stop(); stdout.Close() }).Stop()
	}
	_, _ = io.Copy(io.Discard, stdout)
	exitErr := <-wait

	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case exitErr != nil && running.Err() == nil:
		return exitErr
	default:
		return readErr
	}
}

// subcommand is the only argument that is logged, since the others may hold values.
func (c Command) subcommand() string {
	for i := 0; i < len(c.Args); i++ {
		switch arg := c.Args[i]; {
		case arg == "-c" || arg == "-C":
			i++ // git's, and a shell's, take a value
		case !strings.HasPrefix(arg, "-"):
			return arg
		}
	}
	return ""
}

// start uses a pipe of its own, because exec closes its pipes a fixed time
// after the child ends, whether or not a slow reader has finished.
func (c Command) start(ctx context.Context) (stdout *os.File, wait <-chan error, err error) {
	stdout, childEnd, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer childEnd.Close()

	stderr := &head{}
	cmd := exec.CommandContext(ctx, c.Path, c.Args...)
	cmd.Dir, cmd.Env = c.Dir, append([]string{}, c.Env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Stdin, childEnd, stderr
	cmd.WaitDelay = grace
	cmd.Cancel = func() error { return interrupt(cmd.Process) }
	Isolate(cmd)
	if err := cmd.Start(); err != nil {
		stdout.Close()
		return nil, nil, err
	}
	killGroup, err := Adopt(cmd.Process)
	if err != nil {
		stdout.Close()
		_ = cmd.Wait()
		return nil, nil, err
	}

	done := make(chan error, 1)
	go func() {
		err := cmd.Wait()
		killGroup()
		if errors.Is(err, exec.ErrWaitDelay) {
			err = nil
		}
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			err = &ExitError{Program: filepath.Base(c.Path), Code: exit.ExitCode(), Status: exit.String(), Stderr: stderr.String()}
		}
		done <- err
	}()
	return stdout, done, nil
}

// head keeps the first maxStderr bytes written to it.
type head struct {
	kept []byte
	cut  bool
}

func (h *head) Write(p []byte) (int, error) {
	room := maxStderr - len(h.kept)
	h.cut = h.cut || len(p) > room
	h.kept = append(h.kept, p[:min(len(p), room)]...)
	return len(p), nil
}

// String drops a line that was cut: half a secret would escape redaction.
func (h *head) String() string {
	text := string(h.kept)
	if h.cut {
		text = text[:strings.LastIndexByte(text, '\n')+1] + "(cut short)"
	}
	return strings.TrimSpace(text)
}
