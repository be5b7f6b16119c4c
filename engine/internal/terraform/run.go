package terraform

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/stackgate/stackgate/internal/process"
)

const (
	// maxLine bounds one line of a JSON log.
	maxLine = 64 << 20
	// maxSocketDir leaves room for a provider's socket name within the 104
	// bytes that a Unix socket's path may have.
	maxSocketDir = 85
)

// Runner runs commands in one directory. No command locks or writes state.
type Runner struct {
	Binary Binary
	// Dir holds the root module. Terraform writes its lock file there, so it is
	// never the user's own directory.
	Dir string
	// DataDir stands in for .terraform.
	DataDir string
	// TempDir is an existing directory for the temporary files of Terraform and its providers.
	TempDir string
	// Env is the run's environment. Terraform gets what Scrub leaves of it.
	Env []string
	// RootInputs lets Env's TF_VAR_ variables and TF_WORKSPACE through.
	RootInputs bool
	// ExtraEnv is added unscrubbed, and wins over Env.
	ExtraEnv []string
	// VarFiles go to every command that takes variables, since a backend, a
	// module source or state encryption may depend on them. There is no -var,
	// because other users of the machine can read a command line.
	VarFiles []string
}

func (r Runner) command(args []string) process.Command {
	env := Scrub(r.Env)
	for _, entry := range r.Env {
		if r.RootInputs && named(entry, rootInputs) {
			env = append(env, entry)
		}
	}
	env = append(env, "TF_DATA_DIR="+r.DataDir, "TF_IN_AUTOMATION=1", "TF_INPUT=0", "CHECKPOINT_DISABLE=1", "GIT_TERMINAL_PROMPT=0")
	if r.TempDir != "" {
		env = append(env, process.TempEnv(r.TempDir)...)
	}
	if len(r.TempDir) > maxSocketDir {
		env = append(env, "PLUGIN_UNIX_SOCKET_DIR=.")
	}
	return process.Command{Path: r.Binary.Path, Args: args, Dir: r.Dir, Env: append(env, r.ExtraEnv...)}
}

// run hands a command's output to read, and turns any failure into diagnostics.
func (r Runner) run(ctx context.Context, args []string, read func(io.Reader) error) Diagnostics {
	return r.explain(ctx, args[0], nil, r.command(args).Stream(ctx, read))
}

// runLog runs a command that prints a JSON log. Each line that is not a
// diagnostic goes to other, if that is set.
func (r Runner) runLog(ctx context.Context, args []string, other func(line []byte) error) Diagnostics {
	var diags Diagnostics
	err := r.command(args).Stream(ctx, func(stdout io.Reader) error {
		lines := bufio.NewScanner(stdout)
		lines.Buffer(nil, maxLine)
		for lines.Scan() {
			if d, ok := logDiagnostic(lines.Bytes()); ok {
				diags = append(diags, d)
			} else if other != nil {
				if err := other(lines.Bytes()); err != nil {
					return err
				}
			}
		}
		return lines.Err()
	})
	return r.explain(ctx, args[0], diags, err)
}

func logDiagnostic(line []byte) (Diagnostic, bool) {
	// A large plan logs thousands of these, which are not worth decoding.
	if bytes.HasPrefix(line, []byte(`{"@level":"info"`)) {
		return Diagnostic{}, false
	}
	var entry struct {
		Level      string      `json:"@level"`
		Message    string      `json:"@message"`
		Diagnostic *Diagnostic `json:"diagnostic"`
	}
	switch err := json.Unmarshal(line, &entry); {
	case err != nil:
		return Diagnostic{}, false
	case entry.Diagnostic != nil:
		return entry.Diagnostic.tidy(), true
	default:
		// OpenTofu's init logs some errors as bare messages.
		return failure(entry.Message, "").tidy(), entry.Level == "error"
	}
}

// explain adds to what a command logged whatever else is known of its failure.
func (r Runner) explain(ctx context.Context, command string, diags Diagnostics, err error) Diagnostics {
	name := r.Binary.Product() + " " + command
	exit, exited := errors.AsType[*process.ExitError](err)
	if exited {
		diags = append(diags, parseText(exit.Stderr)...)
	}
	diags = slices.DeleteFunc(diags, func(d Diagnostic) bool { return preamble.MatchString(d.Summary) })
	switch {
	case err == nil:
		return diags
	case ctx.Err() != nil:
		return Diagnostics{failure(name+" was stopped", fmt.Sprintf("The run ended before it finished: %v.", context.Cause(ctx)))}
	case !exited:
		return append(diags, failure(name+" gave no usable answer", err.Error()))
	case exit.Code < 0:
		return append(diags, failure(name+" was killed", exit.Error()+"\nIf the machine ran out of memory, use a larger one or split the work with --shard."))
	case !diags.HasErrors():
		return append(diags, failure(name+" failed", exit.Error()))
	default:
		return diags
	}
}

func discard(io.Reader) error { return nil }
