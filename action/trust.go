package action

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/settings"
)

// namedFiles is how many files a note names.
const namedFiles = 10

// trust points the gate at the base commit's policies, data and settings, so
// that a pull request cannot weaken what judges it.
func (j *job) trust(ctx context.Context, base base, scratch string) error {
	t, err := j.checkout.beside(ctx, base, scratch)
	if err != nil {
		return err
	}
	j.asked = j.opts
	j.opts.TrustDir = t.atBase(".")
	if err := os.MkdirAll(j.opts.TrustDir, 0o700); err != nil {
		return err
	}
	// A bare base has nothing but the built-in rules.
	bare := !slices.ContainsFunc(j.governing(), t.baseHas)
	if workflow := j.workflowFile(); slices.Contains(t.changed, workflow) {
		if bare && !t.baseRunsGate() {
			j.trustFirstGate()
			return nil
		}
		j.warn("This pull request changes the gate's workflow", "Review %s: a workflow can turn off the gate that it runs.", workflow)
	}
	borrowed, err := j.settleNamedPaths(t)
	if err != nil {
		return err
	}
	j.loadSettings()
	if err := cmp.Or(t.fillSubmodules(ctx, j.governing()), j.pinPaths(t), j.pinTerraform(t), j.includeMadeFiles(t, borrowed)); err != nil {
		return err
	}
	j.pinState(t)
	j.reviewGateChanges(ctx, t, bare && len(borrowed) == 0)
	return nil
}

func (j *job) governing() []string {
	return gate.Governing(j.opts, j.settings)
}

func (j *job) trustFirstGate() {
	j.opts.TrustDir = ""
	j.loadSettings()
	j.settings.Override = settings.Override{}
	j.warn("This pull request adds the gate", "The base branch has no gate yet, so this run used the pull request's own policies "+
		"and settings. Review them. Once it is merged, every pull request is judged by those of its base branch.")
}

// loadSettings leaves a broken file for the gate to report.
func (j *job) loadSettings() {
	if loaded, diags := gate.LoadSettings(j.opts); !result.HasErrors(diags) {
		j.settings = loaded
	}
}

// workflowFile is the running workflow's path, if it lives in this repository and the pull request could edit it.
func (j *job) workflowFile() string {
	ref, here := strings.CutPrefix(j.runner.Getenv("GITHUB_WORKFLOW_REF"), j.runner.Getenv("GITHUB_REPOSITORY")+"/")
	if !here || j.event.name == "pull_request_target" {
		return ""
	}
	file, _, _ := strings.Cut(ref, "@")
	return file
}

// settleNamedPaths deals with what the inputs name and the base commit lacks.
// What an earlier step made is the workflow's, and is borrowed. What the pull
// request brings is left out of the base's gate, and only adds to it.
func (j *job) settleNamedPaths(t *trees) (borrowed []string, err error) {
	for _, name := range j.governing() {
		isIt := func(input string) bool { return input != "" && t.inCheckout(input) == t.inCheckout(name) }
		named := slices.ContainsFunc(slices.Concat(j.opts.Policies, j.opts.Data, []string{j.opts.Config}), isIt)
		if !named || !filepath.IsLocal(t.path(name)) || t.baseHas(name) || !fspath.Exists(t.inCheckout(name)) {
			continue
		}
		made, err := t.made(name)
		if err != nil {
			return nil, err
		}
		if len(made) > 0 {
			if err := t.lendToBase(made); err != nil {
				return nil, err
			}
			borrowed = append(borrowed, name)
			j.note("Not from the base branch", "The workflow names %s, which an earlier step made.", name)
			continue
		}
		j.alsoOwnGate = true
		j.opts.Policies = slices.DeleteFunc(slices.Clone(j.opts.Policies), isIt)
		j.opts.Data = slices.DeleteFunc(slices.Clone(j.opts.Data), isIt)
		if isIt(j.opts.Config) {
			j.opts.Config = ""
		}
		if len(j.opts.Policies) == 0 && len(j.asked.Policies) > 0 {
			j.opts.Namespaces = nil // They were packages of the policies that are gone.
		}
	}
	return borrowed, nil
}

// includeMadeFiles keeps policies that an earlier step put among the base's from being skipped.
func (j *job) includeMadeFiles(t *trees, borrowed []string) error {
	var made []string
	for _, name := range j.governing() {
		// A folder that holds the whole working directory has every plan and log in it too.
		if dir := t.path(name); !filepath.IsLocal(dir) || within(dir, t.dir) || slices.Contains(borrowed, name) {
			continue
		}
		files, err := t.made(name)
		if err != nil {
			return err
		}
		made = append(made, files...)
	}
	if len(made) > 0 {
		j.alsoOwnGate = true
		j.warn("Some of the gate's files are in no commit", "The base branch's gate ran without %s, and the checkout's gate ran as well. "+
			"To trust what an earlier step makes, put it outside the checkout and name that folder in an input.", fileList(made))
	}
	return nil
}

// reviewGateChanges says when the pull request changes the gate, and validates the new one.
func (j *job) reviewGateChanges(ctx context.Context, t *trees, bare bool) {
	own := j.ownGate()
	proposed, _ := gate.LoadSettings(own)
	changed := t.changedIn(slices.Concat(j.governing(), gate.Governing(own, cmp.Or(proposed, j.settings))))
	switch {
	case len(changed) == 0:
	case bare:
		j.alsoOwnGate = true
		j.warn("This pull request adds the gate's first policies or settings", "It adds %s. The base branch has none, so it was judged by the "+
			"built-in rules as they are, and by its own as well. Its waivers and settings excuse nothing until it is merged.", fileList(changed))
	case j.alsoOwnGate:
		j.warn("This pull request changes the gate", "It changes %s. It was judged by the base branch's policies, data, waivers and settings, "+
			"and by its own as well, which excuse nothing until it is merged.", fileList(changed))
	default:
		j.warn("This pull request changes the gate", "It changes %s. It was judged by the base branch's policies, data, waivers and settings. "+
			"The new ones were only validated, and apply once it is merged.", fileList(changed))
		if j.mode != modeList && !j.isShard() {
			j.validate(ctx, own)
		}
	}
}

func (j *job) validate(ctx context.Context, own gate.Options) {
	for _, d := range gate.ValidatePolicies(ctx, own).Diagnostics {
		if d.Severity == result.SeverityError {
			d.Summary = "In this pull request's version of the gate: " + d.Summary
			j.notes = append(j.notes, d)
		}
	}
}

func fileList(files []string) string {
	list := strings.Join(files[:min(len(files), namedFiles)], ", ")
	if len(files) > namedFiles {
		list += fmt.Sprintf(" and %d more", len(files)-namedFiles)
	}
	return list
}

// ownGate is the gate as the pull request would leave it.
func (j *job) ownGate() gate.Options {
	own := j.opts
	own.Policies, own.Data, own.Config, own.Namespaces = j.asked.Policies, j.asked.Data, j.asked.Config, j.asked.Namespaces
	own.TrustDir, own.IdentityToken, own.Progress = "", nil, nil
	return own
}

// addFindings adds another run's findings and errors. It takes nothing away.
func addFindings(r, other *result.Result) {
	seen := map[string]bool{}
	for _, f := range r.Findings {
		seen[f.ID] = true
	}
	r.Findings = append(r.Findings, slices.DeleteFunc(other.Findings, func(f result.Finding) bool { return seen[f.ID] })...)
	r.Rules = append(r.Rules, other.Rules...)
	r.Diagnostics = append(r.Diagnostics, slices.DeleteFunc(other.Diagnostics, func(d result.Diagnostic) bool { return d.Severity != result.SeverityError })...)
	gate.Sort(r)
}
