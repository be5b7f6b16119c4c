package policy_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stackgate/stackgate/cmd/stackgate/internal/cli"
	"github.com/stackgate/stackgate/internal/testenv"
)

// codeBlock matches a fenced block, with the file that the sentence before it names.
var codeBlock = regexp.MustCompile("(?s)(?:Save this as `([^`]+)`:\n\n)?```(\\w+)\n(.*?)```")

func codeBlocks(t *testing.T, page string) [][]string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("..", "docs", page))
	if err != nil {
		t.Fatal(err)
	}
	return codeBlock.FindAllStringSubmatch(string(text), -1)
}

// TestTheGuide does what the page says, with the real Terraform. In its output, ... is any text.
func TestTheGuide(t *testing.T) {
	dir, env := t.TempDir(), testenv.Env(t)
	var codes []int
	for _, block := range codeBlocks(t, "writing-policies.md") {
		if name := block[1]; name != "" {
			files{name: block[3]}.write(t, dir)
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

func TestTheReferencesPoliciesLoad(t *testing.T) {
	f := files{}
	for i, block := range codeBlocks(t, "policies.md") {
		if block[2] == "rego" {
			f[fmt.Sprintf("policy/%d.rego", i)] = block[3]
		}
	}
	if rules := load(t, f.options(t)).Rules(); len(rules) != len(f) {
		t.Errorf("%d examples gave %d rules", len(f), len(rules))
	}
}
