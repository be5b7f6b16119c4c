package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/stackgate/stackgate/internal/process"
)

// Main runs the command line of this process and returns its exit code.
// Without a version it takes the one that the Go toolchain recorded.
func Main(version string) int {
	workDir, err := os.Getwd()
	if err != nil {
		_, _ = fmt.Fprintln(os.Stderr, "stackgate:", err)
		return exitError
	}
	env := os.Environ()
	tuneCollector(env)
	// The Action hands files to later steps, and its runner clears up after it.
	if len(os.Args) > 1 && os.Args[1] != "action" {
		defer ownTempDir()()
	}

	// Further signals are swallowed, since stopping is bounded and must get to
	// clean up. SIGPIPE is caught so that a closed pipe is a write error.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	return Run(ctx, os.Args[1:], System{
		WorkDir: workDir, Env: env, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Version: buildVersion(version),
	})
}

// ownTempDir gathers this process's temporary files in one folder, so that even
// work which had to be left behind leaves none.
func ownTempDir() (remove func()) {
	dir, err := os.MkdirTemp("", "sg")
	if err != nil {
		return func() {} // Whatever needs a temporary file will say why it has none.
	}
	for _, entry := range process.TempEnv(dir) {
		name, value, _ := strings.Cut(entry, "=")
		_ = os.Setenv(name, value)
	}
	return func() { _ = os.RemoveAll(dir) }
}

func buildVersion(version string) string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return version
}
