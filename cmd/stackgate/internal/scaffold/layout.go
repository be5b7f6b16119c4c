package scaffold

import (
	"slices"
	"strings"

	"github.com/stackgate/stackgate/gate"
	"github.com/stackgate/stackgate/internal/settings"
	"github.com/stackgate/stackgate/report"
)

const (
	aboutBlocks = `
# These deployments are guessed from the names of your var files. For a real plan,
# each needs a state of its own: give it a backend_config or a workspace.
`
	terragruntStep = `      # Installs Terragrunt and runs nothing. Name the version that you use.
      - uses: gruntwork-io/terragrunt-action@v3
        with: {tg_version: 1.0.6, tf_path: terraform}
`
	gateStep = "      - uses: stackgate/stackgate@"
)

// fit adds to a new file what the layout needs there.
func fit(name, content string, layout gate.Layout) string {
	switch {
	case name == settings.DefaultFile && len(layout.Blocks) > 0:
		return content + aboutBlocks + strings.Join(layout.Blocks, "\n")
	case name == workflowFile && layout.Terragrunt:
		// The comments above the gate's step are about that step.
		lines := slices.Collect(strings.Lines(content))
		at := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, gateStep) })
		for strings.HasPrefix(strings.TrimSpace(lines[at-1]), "#") {
			at--
		}
		return strings.Join(slices.Insert(lines, at, terragruntStep), "")
	}
	return content
}

// Advice says what the new files got for the layout, and shows what those that were kept may lack.
func Advice(layout gate.Layout, created []string) string {
	var b strings.Builder
	if len(layout.Blocks) > 0 {
		if slices.Contains(created, settings.DefaultFile) {
			b.WriteString("\n" + settings.DefaultFile + " has these blocks for your var files. See that they are right:\n\n")
		} else {
			b.WriteString("\nNothing loads some of your var files. Add to " + settings.DefaultFile + ":\n\n")
		}
		for line := range strings.Lines(strings.Join(layout.Blocks, "\n")) {
			b.WriteString(report.Plain(strings.TrimSuffix(line, "\n")) + "\n")
		}
	}
	switch {
	case !layout.Terragrunt:
	case slices.Contains(created, workflowFile):
		b.WriteString("\nEach Terragrunt unit is a target, and needs no settings. The workflow installs Terragrunt; here, have it on PATH.\n")
	default:
		b.WriteString("\nEach Terragrunt unit is a target, and needs no settings. Have Terragrunt on PATH, and install it in the workflow before the gate:\n\n" + terragruntStep)
	}
	return b.String()
}
