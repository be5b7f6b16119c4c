package cli

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"github.com/stackgate/stackgate/engine/result"
)

func TestEveryCommandAndFlagIsInTheManual(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, command := range (&app{}).rootCommand().Commands() {
		if !strings.Contains(string(page), "`"+strings.ReplaceAll(command.Use, "|", `\|`)+"`") {
			t.Errorf("%s is missing", command.Use)
		}
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			if !strings.Contains(string(page), "--"+flag.Name) {
				t.Errorf("%s --%s is missing", command.Name(), flag.Name)
			}
		})
	}
}

type brokenPipe struct{}

func (brokenPipe) Write([]byte) (int, error) { return 0, errors.New("broken pipe") }

func TestLostOutputIsAnError(t *testing.T) {
	for _, args := range []string{"--version", "--help", "rules --schema module", "completion zsh", "merge --format json"} {
		var stderr strings.Builder
		code := Run(t.Context(), strings.Fields(args), System{WorkDir: t.TempDir(), Stdout: brokenPipe{}, Stderr: &stderr, Version: "v1"})
		if code != exitError || strings.Count(stderr.String(), "Cannot write the output") != 1 {
			t.Errorf("%s: exit %d, %s", args, code, &stderr)
		}
	}
}

func TestProgressOnATerminal(t *testing.T) {
	var screen strings.Builder
	p := &progress{w: &screen, width: func() int { return 38 }, status: map[string]result.Status{}}
	p.update(result.Unit{Target: "shop", Status: result.Planning})
	p.update(result.Unit{Target: "wiki\x1b[2J", Status: result.Planning})
	p.draw(2 * time.Second)
	p.update(result.Unit{Target: "shop", Status: result.Planned})
	want := "\r\x1b[K\x1b[?7l⠋ 2s, 0 of 2 units done, planning sho\x1b[?7h\r\x1b[Kplanned  shop\n"
	if screen.String() != want {
		t.Errorf("got  %q\nwant %q", &screen, want)
	}
	p.update(result.Unit{Target: "wiki\x1b[2J", Status: result.Errored})
	if strings.Contains(screen.String(), "\x1b[2J") {
		t.Error("a directory's name reached the terminal as an escape")
	}
}
