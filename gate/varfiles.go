package gate

import (
	"context"
	"fmt"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/verdict"
	"github.com/stackgate/stackgate/gate/internal/work"
)

// uncheckedVarFile is the rule of a finding that no policy makes.
var uncheckedVarFile = result.Rule{
	Name: "unchecked_var_file", Level: result.Overridable, Title: "A var file was not checked",
	Description: "Nothing loads this file, so no plan had its values. If it is an environment's, that environment is not checked.",
	Fix:         "Add the block that the message shows. If the file is only a sample, rename it to end in .example.",
}

// judgeVarFiles makes each var file that nothing loads undecided. One that changed blocks, unless a rule block says otherwise.
func judgeVarFiles(ctx context.Context, in inputs, s *work.Selection) (draft verdict.Draft) {
	for _, file := range s.UncheckedVarFiles(ctx, request(in, nil)) {
		rule, onUnknown, on := configured(&in.project.Settings, uncheckedVarFile, file.Root, "")
		if !on {
			continue
		}
		if file.Changed && onUnknown == "" {
			onUnknown = result.UnknownBlocks
		}
		where := in.project.SettingsFile()
		if file.BlockFile != "" {
			where = "the terraform block of " + file.BlockFile
		}
		draft.Rules = append(draft.Rules, verdict.Rule{Rule: rule, Source: func() string { return file.Block }})
		draft.Findings = append(draft.Findings, result.Finding{
			Rule: rule.Name, Level: rule.Level, Outcome: result.OutcomeUnknown, OnUnknown: onUnknown,
			Target: file.Root, File: file.Name, Line: 1,
			// A waiver's address names the file.
			AlsoNames: &result.Addresses{file.Name},
			Message: fmt.Sprintf("Nothing loads %s, so its values were not checked. Add to %s:\n%s",
				file.Name, where, strings.TrimSpace(file.Block)),
		})
	}
	return draft
}

// Layout is what the settings lack for the layouts of a repository.
type Layout struct {
	// Blocks are target blocks, in HCL, that load the var files which nothing loads yet.
	Blocks []string
	// Terragrunt is set when there are Terragrunt units.
	Terragrunt bool
}

// FindLayout looks through the working directory, and starts no program but git. The result holds any problems.
func FindLayout(ctx context.Context, o Options) (Layout, *result.Result) {
	o.Base = ""
	return execute(ctx, o, func(ctx context.Context, in inputs) (found Layout, _ verdict.Draft) {
		found.Blocks, found.Terragrunt = work.Proposal(ctx, request(in, nil))
		return found, verdict.Draft{}
	})
}
