package action

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/stackgate/stackgate/gate"
	"github.com/stackgate/stackgate/internal/fspath"
)

type mode string

const (
	modeCheck mode = "check"
	modeList  mode = "list"
	modeMerge mode = "merge"
)

// none, as changed-since or base, turns off the Action's default for it.
const none = "none"

// inputs are the Action's inputs, with their defaults.
type inputs struct {
	opts gate.Options
	mode mode
	// name is the gate's: that of its check run, and what its comment is found by.
	name          string
	token         string
	commentAuthor string
	results       string
	directory     string
}

// flags defines every input as a flag: those of the check command, and the Action's own.
func (in *inputs) flags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	in.opts.Bind(flags)
	in.opts.Bind(flags, "shards")
	flags.StringArrayVar(&in.opts.Paths, "path", nil, "")
	in.mode = modeCheck
	flags.Var(gate.NewChoice(&in.mode, modeCheck, modeList, modeMerge), "mode", "")
	flags.StringVar(&in.name, "name", "stackgate", "")
	flags.StringVar(&in.token, "github-token", "", "")
	flags.StringVar(&in.commentAuthor, "comment-author", "", "")
	flags.StringVar(&in.results, "results", "", "")
	flags.StringVar(&in.directory, "working-directory", "", "")
	return flags
}

// readInputs takes an input that a flag could repeat as one value on each line.
func (j *job) readInputs() error {
	var errs []error
	j.flags().VisitAll(func(flag *pflag.Flag) {
		values := []string{j.runner.Input(flag.Name)}
		if gate.Repeatable(flag) {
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
	j.token = cmp.Or(j.token, j.runner.Getenv("GITHUB_TOKEN"))
	j.opts.Dir = fspath.Abs(j.workspace(), j.directory)
	j.relateToWorkDir(j.opts.Policies, j.opts.Data, j.opts.Paths)
	j.opts.Config, j.opts.State, j.opts.Terraform = j.related(j.opts.Config), j.related(j.opts.State), j.related(j.opts.Terraform)
	return errors.Join(errs...)
}

func (j *job) relateToWorkDir(lists ...[]string) {
	for _, list := range lists {
		for i, name := range list {
			list[i] = j.related(name)
		}
	}
}

// related spells an absolute path into the workspace from the working directory.
// It is then known for a path of the repository without following any link of the pull request.
func (j *job) related(name string) string {
	inside, err := filepath.Rel(j.workspace(), name)
	if err != nil || !filepath.IsAbs(name) || !filepath.IsLocal(inside) {
		return name
	}
	rel, _ := filepath.Rel(j.opts.Dir, name)
	return "." + string(filepath.Separator) + rel
}

func hint(flag *pflag.Flag, err error) string {
	if flag.Value.Type() == "bool" {
		return "write true or false"
	}
	return err.Error()
}

func (j *job) workspace() string {
	return fspath.Abs(j.WorkDir, cmp.Or(j.runner.Getenv("GITHUB_WORKSPACE"), "."))
}

func (j *job) isShard() bool {
	return j.mode == modeCheck && j.opts.Shard.Count > 0
}
