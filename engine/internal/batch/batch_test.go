package batch

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/mirror"
	"github.com/stackgate/stackgate/engine/internal/shadow"
	"github.com/stackgate/stackgate/engine/internal/stack"
	"github.com/stackgate/stackgate/engine/internal/state"
	"github.com/stackgate/stackgate/engine/internal/subjects"
	"github.com/stackgate/stackgate/engine/internal/terraform"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
	"github.com/stackgate/stackgate/internal/testenv"
)

// bench plans the folders of an archive with a real binary.
type bench struct {
	*Planner
	t      *testing.T
	loader *config.Loader
}

func onBoth(t *testing.T, archive string, test func(bench)) {
	t.Parallel()
	for _, name := range []string{"terraform", "tofu"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, env := testenv.Dir(t, archive), testenv.Env(t)
			p := &Planner{
				Runner:   terraform.Runner{TempDir: t.TempDir(), Env: env},
				Subjects: subjects.Unit{BaseDir: dir, Secrets: &result.Secrets{}, Needs: result.Needs{Document: true}},
			}
			var err error
			if p.Runner.Binary, err = (&terraform.Finder{Name: testenv.Tool(t, name), Env: env}).Find(t.Context(), dir); err != nil {
				t.Fatal(err)
			}
			if p.Mirror, err = mirror.New(mirror.Options{Into: filepath.Join(p.Runner.TempDir, "tree"), Loader: &config.Loader{WorkDir: dir, Repository: dir}}); err != nil {
				t.Fatal(err)
			}
			if p.Runner.Dir, err = p.Mirror.Add(dir, Omitted); err != nil {
				t.Fatal(err)
			}
			test(bench{p, t, &config.Loader{WorkDir: dir}})
		})
	}
}

func (b bench) job(folder string, inputs map[string]cty.Value) *Job {
	tree, diags := b.loader.Tree(filepath.Join(b.loader.WorkDir, folder), nil)
	if diags.HasErrors() {
		b.t.Fatal(diags)
	}
	return &Job{Unit: &stack.Unit{Module: tree, Inputs: inputs}, Context: &result.Context{}, At: result.Position{File: "stack", Line: 1}}
}

// expect compares a job's status, resources and diagnostics.
func (b bench) expect(job *Job, want ...string) {
	b.t.Helper()
	var got []string
	if job.Planned != nil {
		for _, r := range job.Planned.Resources {
			got = append(got, fmt.Sprint(r.Action, " ", strings.ReplaceAll(r.Address, "terraform_data.", "")))
		}
		slices.Sort(got)
		got = append(got, string(job.Planned.Status))
	}
	for _, d := range job.Diagnostics {
		got = append(got, fmt.Sprintf("%s:%d %s", d.File, d.Line, d.Summary))
	}
	if !slices.Equal(got, want) {
		b.t.Errorf("got %q, want %q\n%v", got, want, job.Diagnostics)
	}
}

const sized = `-- sized/main.tf --
variable "n" {}
resource "terraform_data" "a" {
  count = var.n
}
output "names" { value = toset([for i, _ in terraform_data.a : "a${i}"]) }
`

func n(value cty.Value) map[string]cty.Value { return map[string]cty.Value{"n": value} }

func TestAFailureStaysWithItsJob(t *testing.T) {
	onBoth(t, sized, func(b bench) {
		good, bad, huge := b.job("sized", n(cty.NumberIntVal(1))), b.job("sized", n(cty.StringVal("x"))), b.job("sized", n(cty.NumberFloatVal(1e30)))
		b.Plan(b.t.Context(), []*Job{bad, huge, good})
		b.expect(good, "create a[0]", "planned")
		b.expect(bad, "sized/main.tf:3 Incorrect value type")
		b.expect(huge, "sized/main.tf:3 Too many instances")
		if got := good.Outputs["names"]; !got.RawEquals(cty.SetVal([]cty.Value{cty.StringVal("a0")})) {
			b.t.Errorf("the output is %#v", got)
		}
	})
}

func TestState(t *testing.T) {
	onBoth(t, sized, func(b bench) {
		jobs := []*Job{b.job("sized", n(cty.Zero)), b.job("sized", n(cty.UnknownVal(cty.Number))), b.job("sized", nil)}
		for _, job := range jobs {
			builtin := stack.Slot{Name: "terraform", Source: config.BuiltinProvider}
			job.StandIn, job.Providers = true, []stack.Assignment{{Slot: builtin, ProviderInstance: &stack.ProviderInstance{Subject: &result.Provider{}}}}
			job.State = []state.Resource{{
				Type: "terraform_data", Name: "a", Source: builtin.Source, Instances: []byte(`[{"index_key":0,"schema_version":0,"attributes":{"id":"1"}}]`),
			}}
		}
		jobs[2].Fate = stack.Forget
		b.Plan(b.t.Context(), jobs)
		b.expect(jobs[0], "delete a[0]", "planned")
		b.expect(jobs[1], "create a[*]", "deferred", "sized/main.tf:2 Objects in state were not checked")
		jobs[2].Diagnostics = nil // each binary words its warning differently
		b.expect(jobs[2], "forget a[0]", "planned")
	})
}

func TestWideningLeavesNoTrace(t *testing.T) {
	onBoth(t, sized+`-- unit/main.tf --
variable "n" {}
module "m" {
  source   = "../sized"
  for_each = toset([terraform_data.stackgate_unknown_a.id])
  n        = 1
}
resource "terraform_data" "many" {
  count = var.n
  input = count.index
}
resource "terraform_data" "stackgate_unknown_a" {}
resource "terraform_data" "user" { input = resource.terraform_data.many[5].id }
output "stackgate_import_0" { value = module.m }
`, func(b bench) {
		job := b.job("unit", n(cty.UnknownVal(cty.Number)))
		b.Plan(b.t.Context(), []*Job{job})
		b.expect(job, "create many[*]", "create module.m[*].a[*]", "create stackgate_unknown_a", "create user", "deferred")
		document := job.Planned.Document
		root := rawjson.Get(document, "configuration", "root_module")
		if bytes.Contains(document, []byte(shadow.Added)) || bytes.Contains(document, []byte("module.u0")) || rawjson.Get(root, "outputs", "stackgate_import_0") == nil ||
			len(rawjson.List(rawjson.Get(root, "resources"))) != 3 || len(rawjson.List(rawjson.Get(document, "resource_changes"))) != 4 {
			b.t.Errorf("whole-plan policies would see %s", document)
		}
	})
}

func TestTakeKeepsApartWhatOnePlanCannotHold(t *testing.T) {
	job := func(standIn bool, fate stack.Fate) *Job {
		return &Job{Unit: &stack.Unit{Fate: fate}, StandIn: standIn, State: make([]state.Resource, 1)}
	}
	queue := []*Job{job(true, stack.Keep), job(false, stack.Keep), job(true, stack.Destroy)}
	for range maxJobs {
		queue = append(queue, job(true, stack.Keep))
	}
	var sizes []int
	for len(queue) > 0 {
		var taken []*Job
		taken, queue = Take(queue)
		sizes = append(sizes, len(taken))
	}
	if want := []int{maxJobs, 1, 1, 1}; !slices.Equal(sizes, want) {
		t.Errorf("got %v, want %v", sizes, want)
	}
}
