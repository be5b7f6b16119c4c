package action

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/stackgate/stackgate/action/internal/runner"
	"github.com/stackgate/stackgate/gate/flags"
	"github.com/stackgate/stackgate/internal/choice"
	"github.com/stackgate/stackgate/internal/fspath"
)

type mode string

const (
	modeCheck mode = "check"
	modeList  mode = "list"
	modeMerge mode = "merge"
	modeAudit mode = "audit"
)

// none, as changed-since or base, turns off the Action's default for it.
const none = "none"

// auto, as approved, stands for the results of the pull requests that a push merged.
const auto = "auto"

// inputs are the Action's inputs, with their defaults.
type inputs struct {
	flags.Values
	mode          mode
	name          string
	token         string
	teamsToken    string
	commentAuthor string
	results       string
	directory     string
	// findsApproved is set when approved has auto, which is taken out of it.
	findsApproved    bool
	approvedWorkflow string
	// wantsRealPlan is set when preview is false, and not merely left out.
	wantsRealPlan bool
}

// flagSet defines every input as a flag: those of the check command, and the Action's own.
func (in *inputs) flagSet() *pflag.FlagSet {
	set := pflag.NewFlagSet("", pflag.ContinueOnError)
	in.Bind(set)
	in.Bind(set, "shards")
	set.StringArrayVar(&in.Paths, "path", nil, "")
	in.mode = modeCheck
	set.Var(choice.New(&in.mode, modeCheck, modeList, modeMerge, modeAudit), "mode", "")
	set.StringVar(&in.name, "name", "stackgate", "")
	set.StringVar(&in.token, "github-token", "", "")
	set.StringVar(&in.teamsToken, "teams-token", "", "")
	set.StringVar(&in.approvedWorkflow, "approved-workflow", "", "")
	set.StringVar(&in.commentAuthor, "comment-author", "", "")
	set.StringVar(&in.results, "results", "", "")
	set.StringVar(&in.directory, "working-directory", "", "")
	return set
}

// readInputs takes an input that a flag could repeat as one value on each line.
func readInputs(r *runner.Runner, workDir string) (in inputs, _ error) {
	var errs []error
	in.flagSet().VisitAll(func(flag *pflag.Flag) {
		values := []string{r.Input(flag.Name)}
		if flag.Value.Type() == "stringArray" {
			values = strings.Split(values[0], "\n")
		}
		for _, value := range values {
			if value = strings.TrimSpace(value); value == "" {
				continue
			}
			if err := flag.Value.Set(value); err != nil {
				errs = append(errs, fmt.Errorf("the input %s cannot be %q: %s", flag.Name, value, hint(flag, err)))
			}
		}
	})
	in.token, in.wantsRealPlan = cmp.Or(in.token, r.Getenv("GITHUB_TOKEN")), !in.Preview && r.Input("preview") != ""
	workspace := fspath.Abs(workDir, cmp.Or(r.Getenv("GITHUB_WORKSPACE"), "."))
	in.Dir = fspath.Abs(workspace, in.directory)
	in.findsApproved = slices.Contains(in.Approved, auto)
	in.Approved = slices.DeleteFunc(in.Approved, func(name string) bool { return name == auto })
	for _, list := range [][]string{in.Policies, in.Data, in.Facts, in.Approved, in.Paths} {
		for i, name := range list {
			list[i] = related(workspace, in.Dir, name)
		}
	}
	for _, name := range []*string{&in.Config, &in.State, &in.Terraform, &in.Terragrunt} {
		*name = related(workspace, in.Dir, *name)
	}
	return in, errors.Join(errs...)
}

// related spells an absolute path into the workspace from the working directory.
// It is then known for a path of the repository without following any link of the pull request.
func related(workspace, dir, name string) string {
	inside, err := filepath.Rel(workspace, name)
	if err != nil || !filepath.IsAbs(name) || !filepath.IsLocal(inside) {
		return name
	}
	rel, _ := filepath.Rel(dir, name)
	return "." + string(filepath.Separator) + rel
}

func hint(flag *pflag.Flag, err error) string {
	if flag.Value.Type() == "bool" {
		return "write true or false"
	}
	return err.Error()
}

func (in *inputs) isShard() bool {
	return (in.mode == modeCheck || in.mode == modeAudit) && in.Shard.Count > 0
}
