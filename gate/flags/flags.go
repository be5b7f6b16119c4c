// Package flags is the one list of stackgate's flags. The command's flags and
// the Action's inputs both come from it.
package flags

import (
	"strings"

	"github.com/spf13/pflag"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate"
	"github.com/stackgate/stackgate/internal/choice"
	"github.com/stackgate/stackgate/internal/debuglog"
	"github.com/stackgate/stackgate/report"
)

// Values is what the flags set.
type Values struct {
	gate.Options
	// Format and Output are for the caller, who renders the result.
	Format report.Format
	Output string
	// Shards is for gate.List.
	Shards int
}

// Bind defines the named flags, or else every flag of check, on o's fields.
// It panics on a name that is no flag.
func (o *Values) Bind(set *pflag.FlagSet, names ...string) {
	all := pflag.NewFlagSet("", pflag.ContinueOnError)
	all.SortFlags = false
	o.bindPolicies(all)
	o.bindPlanning(all)
	o.bindSelection(all)
	o.bindReporting(all)
	if len(names) == 0 {
		set.AddFlagSet(all)
	}
	all.IntVar(&o.Shards, "shards", 0, "divide the work into at most `N` shards (default: one for each deployment, up to 256)")
	for _, name := range names {
		set.AddFlag(all.Lookup(name))
	}
}

func (o *Values) bindPolicies(set *pflag.FlagSet) {
	set.StringArrayVar(&o.Policies, "policy", nil,
		"read policies from `DIR`, a bundle, a git or OCI address, or \"builtin\"; repeatable (default: policy/ if it exists, else builtin)")
	set.StringArrayVar(&o.Data, "data", nil, "load JSON and YAML data from `DIR`; repeatable")
	set.StringArrayVar(&o.Namespaces, "namespace", nil, "run the whole-plan policies in `PACKAGE`, which may hold *; repeatable, or a list with commas (default: main)")
	set.BoolVar(&o.AllNamespaces, "all-namespaces", false, "run the whole-plan policies in every package")
	set.StringVar(&o.Config, "config", "", "read settings from `FILE` (default: .stackgate.hcl)")
}

func (o *Values) bindPlanning(set *pflag.FlagSet) {
	set.StringArrayVar(&o.Plans, "plan", nil, "judge the saved plan in `FILE`: JSON (- is stdin), or a binary plan with its PATH; repeatable, and may be a glob")
	set.Var(&variables{list: &o.Variables}, "var", "set a root variable as `NAME=VALUE`; repeatable")
	set.Var(&variables{list: &o.Variables, files: true}, "var-file", "set root variables from `FILE`; repeatable")
	set.StringVar(&o.State, "state", "", "read a stack's prior state from `DIR`/<deployment>.tfstate")
	set.BoolVar(&o.Destroy, "destroy", false, "plan destruction")
	set.BoolVar(&o.Preview, "preview", false, "plan with stand-in providers: no credentials, no backend, no cloud calls")
	set.StringArrayVar(&o.Facts, "facts", nil, "give a preview the values of data sources from the .tfmock.hcl `FILE`; repeatable")
	set.StringVar(&o.Terraform, "terraform", "", "run the Terraform or OpenTofu at `PATH` (default: found on PATH, else a verified download)")
	set.StringVar(&o.Terragrunt, "terragrunt", "", "run the Terragrunt at `PATH` (default: found on PATH)")
	set.IntVar(&o.Parallel, "parallel", 0, "plan at most `N` targets at once (default: one for each CPU, up to 4)")
	set.DurationVar(&o.Timeout, "timeout", 0, "give up after `DURATION`, such as 10m, with exit code 2")
}

func (o *Values) bindSelection(set *pflag.FlagSet) {
	set.StringArrayVar(&o.Deployments, "deployment", nil, "take only the deployment `NAME`; repeatable (default: all)")
	set.StringVar(&o.ChangedSince, "changed-since", "", "take only the targets that changes since the git `REF` can affect")
	set.StringVar(&o.Base, "base", "", "also plan the git `REF`, to tell old findings from new ones and to find deletes without state")
	set.Func("shard", "take this runner's part `I/N` of the targets and deployments, I from 1", func(text string) (err error) {
		o.Shard, err = gate.ParseShard(text)
		return err
	})
}

func (o *Values) bindReporting(set *pflag.FlagSet) {
	set.Var(choice.New(&o.OnUnknown, result.UnknownWarns, result.UnknownBlocks), "on-unknown",
		"whether to `warn|block` when an answer depends on an unknown value (default: warn)")
	set.BoolVar(&o.BlockExisting, "block-existing", false, "let findings on untouched resources block too")
	set.BoolVar(&o.AllowTouched, "allow-touched", false, "excuse an old finding on an updated resource, if nothing that its rule reads has changed")
	set.StringArrayVar(&o.Approved, "approved", nil, "deny any change that the reviewed result in `FILE` does not list; repeatable")
	set.BoolVar(&o.ShowValues, "show-values", false, "report the old and new values of what changes")
	var formats []string
	for _, format := range report.Formats() {
		formats = append(formats, string(format))
	}
	set.Var(choice.New(&o.Format, report.Formats()...), "format", "report in `FORMAT`: "+strings.Join(formats, ", ")+" (default: text)")
	set.StringVar(&o.Output, "output", "", "write the report to `FILE` instead of stdout")
	set.Var(choice.New(&o.LogLevel, "info", debuglog.Debug), "log-level",
		"at the `LEVEL` debug, log each stage, child process and decision to stderr (default: $STACKGATE_LOG, else info)")
}

// variables keeps --var and --var-file in one list, because the later one wins.
// Their text is checked by the run: pflag's errors would quote it, secret or not.
type variables struct {
	list  *[]gate.Variable
	files bool
}

func (v *variables) Set(text string) error {
	variable := gate.Variable{File: text}
	if !v.files {
		variable = gate.Variable{}
		if name, value, ok := strings.Cut(text, "="); ok {
			variable = gate.Variable{Name: strings.TrimSpace(name), Value: value}
		}
	}
	*v.list = append(*v.list, variable)
	return nil
}

func (*variables) String() string { return "" }
func (*variables) Type() string   { return "stringArray" }
