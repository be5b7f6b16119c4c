package batch

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/internal/shadow"
	"github.com/stackgate/stackgate/engine/internal/standin"
	"github.com/stackgate/stackgate/engine/internal/subjects"
	"github.com/stackgate/stackgate/engine/internal/terraform"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/process"
)

// attempt is one run of Terraform.
type attempt struct {
	*Planner
	jobs []*Job
	// dir holds the copied modules and the plan.
	dir    string
	copies []*shadow.Copy
	root   *rootModule
	// outputs maps a job's call name to the object of its outputs.
	outputs sync.Map
	data    dataBlocks
	// justWidened holds what this attempt has widened, which Terraform may report many times.
	justWidened map[blame]bool
}

// callName names the module call of the batch's i-th job.
func callName(i int) string { return "u" + strconv.Itoa(i) }

// RoomyRefresh is the most resources for which a refresh trades memory for time.
const RoomyRefresh = 10_000

// tuning spares Terraform the quarter of its CPU time that it spends collecting a small heap. A large one is left alone.
func (a *attempt) tuning() []string {
	instances := 0
	for _, job := range a.jobs {
		instances += max(job.instances, len(job.State))
	}
	if instances > maxSharedInstances && (instances > RoomyRefresh || !a.onlyRefreshes()) || process.Getenv(a.Runner.Env, "GOGC") != "" {
		return nil
	}
	return []string{"GOGC=400"}
}

// onlyRefreshes reports whether an audit can do without the plan, which costs twice as much as the refresh.
// Outputs may configure the providers of later units, and only a plan hands them to the sink.
func (a *attempt) onlyRefreshes() bool {
	return a.Subjects.Audit && !slices.ContainsFunc(a.jobs, func(j *Job) bool {
		return !j.configured() || j.StandIn || j.Waits != "" || j.Destroys() || len(j.widened) > 0 || len(j.Module.Outputs) > 0
	})
}

// run leaves at least one job done, or changed to try again.
func (a *attempt) run(ctx context.Context) {
	var err error
	if a.dir, err = os.MkdirTemp(a.Runner.TempDir, "batch"); err != nil {
		a.failAll("Cannot write temporary files", err)
		return
	}
	defer os.RemoveAll(a.dir)
	defer os.Remove(filepath.Join(a.Runner.Dir, overflowFile))
	if err := a.write(); err != nil {
		a.failAll("Cannot write temporary files", err)
		return
	}
	if slices.ContainsFunc(a.jobs, func(j *Job) bool { return j.failed }) {
		return
	}
	server, err := standin.Serve(ctx, a.serverConfig())
	if err != nil {
		a.failAll("Cannot start the providers", err)
		return
	}
	defer server.Close()

	runner := a.Runner
	runner.DataDir = a.dir
	runner.ExtraEnv = slices.Concat(a.tuning(), runner.ExtraEnv, a.root.env, []string{server.Env()})
	file := filepath.Join(a.dir, "plan")
	diags := runner.Plan(ctx, terraform.PlanOptions{Out: file, Destroy: a.jobs[0].Destroys(), RefreshOnly: a.onlyRefreshes()})
	if a.data.reportProblems() || !a.settle(diags) {
		return
	}
	plan, diags := a.show(ctx, runner, file, a.restorePaths)
	if !a.settle(diags) {
		return
	}
	plan.TakeAnswers(shadow.Answers)
	arguments, err := server.Arguments(file)
	if err != nil {
		a.failAll("Cannot read the plan", err)
		return
	}
	for i, job := range a.jobs {
		if job.findPlaceholders(plan.InModule(callName(i))); !job.restoreState() {
			a.finish(i, plan, arguments)
		}
	}
}

// restorePaths puts the user's paths in place of the mirrors'.
func (a *attempt) restorePaths(plan []byte) []byte {
	if !a.shared {
		return a.Mirror.RestorePaths(plan)
	}
	for _, job := range a.jobs {
		plan = job.planner.Mirror.RestorePaths(plan)
	}
	return plan
}

func (a *attempt) failAll(summary string, err error) {
	for _, job := range a.jobs {
		job.errorf(summary, "%v", err)
	}
}

func (a *attempt) serverConfig() standin.Config {
	config := standin.Config{
		Real: !a.jobs[0].StandIn, Instances: a.root.realInstances(), Dir: a.Runner.Dir,
		Sink: func(key string, v cty.Value) { a.outputs.Store(key, v) }, Answer: a.data.answer,
	}
	for _, source := range slices.Sorted(maps.Keys(a.root.names)) {
		if installed := a.Providers[source]; installed != nil {
			config.Providers = append(config.Providers, installed)
		}
	}
	types := map[string]bool{}
	if a.shared {
		config.Units = standin.Units{}
	}
	for i, job := range a.jobs {
		for module := range job.Module.All() {
			if a.shared {
				config.Units[callName(i)] = append(config.Units[callName(i)], module.Module)
			} else {
				config.Modules = append(config.Modules, module.Module)
			}
			for _, resource := range module.Resources {
				types[resource.Type] = true
			}
		}
		for _, resource := range job.State {
			types[resource.Type] = true
		}
	}
	config.Types = slices.Sorted(maps.Keys(types))
	return config
}

// finish turns a job's part of the plan into subjects.
func (a *attempt) finish(i int, plan *planjson.Plan, arguments map[string]standin.Arguments) {
	job, unit := a.jobs[i], a.jobs[i].planner.describe(a.jobs[i])
	unit.Prefix, unit.Widened, unit.Added = "module."+callName(i), job.placeholders, shadow.Added
	unit.Link = job.Link
	unit.Deferred, unit.Preview = job.Waits != "", job.StandIn
	unit.Unset = Unset(arguments)
	unit.Assumed = func(instance string) [][]any { return arguments[instance].Assumed }
	job.Planned, job.Configured = subjects.Build(plan, unit)
	if outputs, ok := a.outputs.Load(callName(i)); ok && outputs.(cty.Value).IsKnown() {
		job.Outputs = outputs.(cty.Value).AsValueMap()
	}
	for _, r := range job.Planned.Resources {
		// Only the real provider knows which changes force a replacement.
		r.MayReplace = r.MayReplace || job.StandIn && r.Action == result.Update && r.Provider != nil
	}
	job.settleDefaults(plan.InModule(callName(i)), arguments)
	a.data.noteFacts(job)
	job.warnOfUncheckedState()
	job.deferImports()
	job.explainDeferral()
}
