package cli_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stackgate/stackgate/cmd/stackgate/internal/cli"
	"github.com/stackgate/stackgate/internal/testenv"
)

// guideBlock matches a fenced block, with the file that the sentence before it names.
var guideBlock = regexp.MustCompile("(?s)(?:Save this as `([^`]+)`:\n\n)?```(\\w+)\n(.*?)```")

// TestThePolicyGuide does what the page says, with the real Terraform. In its output, ... is any text.
func TestThePolicyGuide(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/writing-policies.md")
	if err != nil {
		t.Fatal(err)
	}
	dir, env := t.TempDir(), testenv.Env(t)
	var codes []int
	for _, block := range guideBlock.FindAllStringSubmatch(string(page), -1) {
		if name := block[1]; name != "" {
			path := filepath.Join(dir, name)
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, []byte(block[3]), 0o600)); err != nil {
				t.Fatal(err)
			}
			continue
		}
		command, want, _ := strings.Cut(block[3], "\n")
		var stdout, stderr strings.Builder
		codes = append(codes, cli.Run(t.Context(), strings.Fields(command)[2:], cli.System{WorkDir: dir, Env: env, Stdout: &stdout, Stderr: &stderr}))
		pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(want)), `\.\.\.`, ".*")
		if !regexp.MustCompile("(?s)^" + pattern + `\s*$`).MatchString(stdout.String()) {
			t.Errorf("%s printed:\n%s%s", command, &stdout, &stderr)
		}
	}
	if got := fmt.Sprint(codes); got != "[0 1 0 0]" {
		t.Errorf("the exit codes were %s", got)
	}
}
