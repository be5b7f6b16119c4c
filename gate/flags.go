package gate

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/suggest"
	"github.com/stackgate/stackgate/report"
)

// Bind defines the named flags, or else every flag of check, on o's fields.
// It is the one list of flags: the Action's inputs have the same names.
func (o *Options) Bind(flags *pflag.FlagSet, names ...string) {
	all := pflag.NewFlagSet("", pflag.ContinueOnError)
	all.SortFlags = false
	o.bindPolicies(all)
	o.bindPlanning(all)
	o.bindSelection(all)
	o.bindReporting(all)
	if len(names) == 0 {
		flags.AddFlagSet(all)
	}
	all.IntVar(&o.Shards, "shards", 0, "divide the work into at most `N` shards (default: one for each deployment, up to 256)")
	for _, name := range names {
		flags.AddFlag(all.Lookup(name))
	}
}

// Repeatable reports whether a flag takes one value for each time that it is given.
func Repeatable(flag *pflag.Flag) bool { return flag.Value.Type() == "stringArray" }

func (o *Options) bindPolicies(flags *pflag.FlagSet) {
	flags.StringArrayVar(&o.Policies, "policy", nil,
		"read policies from `DIR`, a bundle, a git or OCI address, or \"builtin\"; repeatable (default: policy/ if it exists, else builtin)")
	flags.StringArrayVar(&o.Data, "data", nil, "load JSON and YAML data from `DIR`; repeatable")
	flags.StringArrayVar(&o.Namespaces, "namespace", nil, "run the whole-plan policies in `PACKAGE`, which may hold *; repeatable (default: main)")
	flags.BoolVar(&o.AllNamespaces, "all-namespaces", false, "run the whole-plan policies in every package")
	flags.StringVar(&o.Config, "config", "", "read settings from `FILE` (default: .stackgate.hcl)")
}

func (o *Options) bindPlanning(flags *pflag.FlagSet) {
	flags.StringVar(&o.Plan, "plan", "", "judge the saved plan in `FILE`: JSON (- is stdin), or a binary plan with its PATH")
	flags.Var(&variables{list: &o.Variables}, "var", "set a root variable as `NAME=VALUE`; repeatable")
	flags.Var(&variables{list: &o.Variables, files: true}, "var-file", "set root variables from `FILE`; repeatable")
	flags.StringVar(&o.State, "state", "", "read a stack's prior state from `DIR`/<deployment>.tfstate")
	flags.BoolVar(&o.Destroy, "destroy", false, "plan destruction")
	flags.BoolVar(&o.Preview, "preview", false, "plan with stand-in providers: no credentials, no backend, no cloud calls")
	flags.StringVar(&o.Terraform, "terraform", "", "run the Terraform or OpenTofu at `PATH` (default: found on PATH, else a verified download)")
	flags.IntVar(&o.Parallel, "parallel", 0, "plan at most `N` targets at once (default: one for each CPU, up to 4)")
	flags.DurationVar(&o.Timeout, "timeout", 0, "give up after `DURATION`, such as 10m, with exit code 2")
}

func (o *Options) bindSelection(flags *pflag.FlagSet) {
	flags.StringArrayVar(&o.Deployments, "deployment", nil, "take only the deployment `NAME`; repeatable (default: all)")
	flags.StringVar(&o.ChangedSince, "changed-since", "", "take only the targets that changes since the git `REF` can affect")
	flags.StringVar(&o.Base, "base", "", "also plan the git `REF`, to tell old findings from new ones and to find deletes without state")
	flags.Var(&o.Shard, "shard", "take this runner's part `I/N` of the targets and deployments, I from 1")
}

func (o *Options) bindReporting(flags *pflag.FlagSet) {
	flags.Var(NewChoice(&o.OnUnknown, result.UnknownWarns, result.UnknownBlocks), "on-unknown",
		"whether to `warn|block` when an answer depends on an unknown value (default: warn)")
	flags.BoolVar(&o.BlockExisting, "block-existing", false, "let findings on untouched resources block too")
	var formats []string
	for _, format := range report.Formats() {
		formats = append(formats, string(format))
	}
	flags.Var(NewChoice(&o.Format, formats...), "format", "report in `FORMAT`: "+strings.Join(formats, ", ")+" (default: text)")
	flags.StringVar(&o.Output, "output", "", "write the report to `FILE` instead of stdout")
}

// Choice is a flag that takes one of a few words.
type Choice[T ~string] struct {
	chosen *T
	words  []string
}

// NewChoice makes a flag value that stores its word in chosen.
func NewChoice[T ~string](chosen *T, words ...T) *Choice[T] {
	c := &Choice[T]{chosen: chosen}
	for _, word := range words {
		c.words = append(c.words, string(word))
	}
	return c
}

// Words lists the valid values.
func (c *Choice[T]) Words() []string { return c.words }

// Set implements pflag.Value.
func (c *Choice[T]) Set(word string) error {
	if !slices.Contains(c.words, word) {
		return errors.New(suggest.Hint(word, c.words))
	}
	*c.chosen = T(word)
	return nil
}

func (c *Choice[T]) String() string { return string(*c.chosen) }

// Type implements pflag.Value.
func (*Choice[T]) Type() string { return "string" }

// variables keeps --var and --var-file in one list, because the later one wins.
// Their text is checked by the run: pflag's errors would quote it, secret or not.
type variables struct {
	list  *[]engine.Variable
	files bool
}

func (v *variables) Set(text string) error {
	variable := engine.Variable{File: text}
	if !v.files {
		variable = engine.Variable{}
		if name, value, ok := strings.Cut(text, "="); ok {
			variable = engine.Variable{Name: strings.TrimSpace(name), Text: value}
		}
	}
	*v.list = append(*v.list, variable)
	return nil
}

func (*variables) String() string { return "" }
func (*variables) Type() string   { return "stringArray" }

// Shard is one of Count parts of the work, from 1. The zero Shard is all of it.
type Shard struct{ Index, Count int }

// maxShards bounds what merge has to keep track of.
const maxShards = 10_000

// Set implements pflag.Value.
func (s *Shard) Set(text string) error {
	before, after, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(before)
	count, countErr := strconv.Atoi(after)
	if indexErr != nil || countErr != nil || index < 1 || index > count || count > maxShards {
		return fmt.Errorf("write I/N, such as 2/5, with I from 1 to N and N at most %d", maxShards)
	}
	*s = Shard{Index: index, Count: count}
	return nil
}

func (s Shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

// Type implements pflag.Value.
func (*Shard) Type() string { return "string" }
