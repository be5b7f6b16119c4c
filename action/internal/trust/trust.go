// Package trust decides what may judge a pull request, and who may lift its findings.
package trust

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/action/internal/checkout"
	"github.com/stackgate/stackgate/action/internal/event"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate"
	"github.com/stackgate/stackgate/internal/fspath"
)

// namedFiles is how many files a note names.
const namedFiles = 10

var nowhere result.Position

// Gate is what judges a run.
type Gate struct {
	Options gate.Options
	// Setup has the trusted settings.
	Setup gate.Setup
	// Parting is the newest commit of the base branch that the checkout contains.
	Parting string
	// AlsoOwn is set when the pull request's own gate judges it as well.
	// ValidateOwn is set when that gate is changed, and does not.
	AlsoOwn, ValidateOwn bool
	Notes                []result.Diagnostic
	// asked has the policies, data, facts and settings as the inputs name them, which the base may lack.
	asked gate.Options
}

// Base points the options at the base commit's policies, data and settings, so that a pull request
// cannot weaken what judges it. They are written into scratch. Notes are returned also with an error.
func Base(ctx context.Context, o gate.Options, c *checkout.Checkout, e event.Event, scratch string) (Gate, error) {
	g := Gate{Options: o, asked: o}
	base, err := findBase(ctx, c, e)
	if err != nil {
		return g, err
	}
	if g.Parting = base.parting; base.doubt != nil {
		g.warn("The base commit could not be confirmed", "The policies come from %.7s, as the event says, but %v", base.trusted, base.doubt)
	}
	t, err := beside(ctx, c, base, scratch)
	if err != nil {
		return g, err
	}
	g.Options.CI.TrustDir, g.Options.CI.AddedDeployments = t.atBase("."), true
	if err := os.MkdirAll(g.Options.CI.TrustDir, 0o700); err != nil {
		return g, err
	}
	// A bare base has nothing but the built-in rules.
	g.Setup = gate.ReadSetup(g.Options)
	bare := !slices.ContainsFunc(g.Setup.Files, t.baseHas)
	if slices.Contains(t.changed, e.Workflow) {
		if bare && !t.baseRunsGate() {
			return g.first(), nil
		}
		g.warn("This pull request changes the gate's workflow", "Review %s: a workflow can turn off the gate that it runs.", e.Workflow)
	}
	borrowed, err := g.settleNamedPaths(t)
	if err != nil {
		return g, err
	}
	g.Setup = gate.ReadSetup(g.Options)
	if err := cmp.Or(t.fillSubmodules(ctx, g.Setup.Files), t.pinPaths(o.Paths), g.pinFiles(t), g.includeMadeFiles(t, borrowed)); err != nil {
		return g, err
	}
	g.pinState(t)
	g.reviewChanges(t, bare && len(borrowed) == 0)
	return g, nil
}

// first is the gate of the pull request that adds it.
func (g *Gate) first() Gate {
	g.Options.CI.TrustDir = ""
	g.Setup = gate.ReadSetup(g.Options)
	g.Setup.Users, g.Setup.Teams = nil, nil
	g.warn("This pull request adds the gate", "The base branch has no gate yet, so this run used the pull request's own policies "+
		"and settings. Review them. Once it is merged, every pull request is judged by those of its base branch.")
	return *g
}

func (g *Gate) warn(summary, detail string, args ...any) {
	g.Notes = append(g.Notes, result.Warningf(nowhere, summary, detail, args...))
}

// settleNamedPaths deals with what the inputs name and the base commit lacks.
// What an earlier step made is the workflow's, and is borrowed. What the pull
// request brings is left out of the base's gate, and only adds to it.
func (g *Gate) settleNamedPaths(t *trees) (borrowed []string, err error) {
	for _, name := range g.Setup.Files {
		isIt := func(input string) bool { return input != "" && t.inCheckout(input) == t.inCheckout(name) }
		named := slices.ContainsFunc(slices.Concat(g.Options.Policies, g.Options.Data, g.Options.Facts, []string{g.Options.Config}), isIt)
		if !named || !filepath.IsLocal(t.Path(name)) || t.baseHas(name) || !fspath.Exists(t.inCheckout(name)) {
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
			g.Notes = append(g.Notes, result.Notef(nowhere, "Not from the base branch", "The workflow names %s, which an earlier step made.", name))
			continue
		}
		g.AlsoOwn = true
		g.Options.Policies = slices.DeleteFunc(slices.Clone(g.Options.Policies), isIt)
		g.Options.Data = slices.DeleteFunc(slices.Clone(g.Options.Data), isIt)
		g.Options.Facts = slices.DeleteFunc(slices.Clone(g.Options.Facts), isIt)
		if isIt(g.Options.Config) {
			g.Options.Config = ""
		}
		if len(g.Options.Policies) == 0 && len(g.asked.Policies) > 0 {
			g.Options.Namespaces = nil // They were packages of the policies that are gone.
		}
	}
	return borrowed, nil
}

// includeMadeFiles keeps policies that an earlier step put among the base's from being skipped.
func (g *Gate) includeMadeFiles(t *trees, borrowed []string) error {
	var made []string
	for _, name := range g.Setup.Files {
		// A folder that holds the whole working directory has every plan and log in it too.
		if dir := t.Path(name); !filepath.IsLocal(dir) || within(dir, t.Dir) || slices.Contains(borrowed, name) {
			continue
		}
		files, err := t.made(name)
		if err != nil {
			return err
		}
		made = append(made, files...)
	}
	if len(made) > 0 {
		g.AlsoOwn = true
		g.warn("Some of the gate's files are in no commit", "The base branch's gate ran without %s, and the checkout's gate ran as well. "+
			"To trust what an earlier step makes, put it outside the checkout and name that folder in an input.", fileList(made))
	}
	return nil
}

// reviewChanges says when the pull request changes the gate.
func (g *Gate) reviewChanges(t *trees, bare bool) {
	changed := t.changedIn(slices.Concat(g.Setup.Files, gate.ReadSetup(g.Own()).Files))
	switch {
	case len(changed) == 0:
	case bare:
		g.AlsoOwn = true
		g.warn("This pull request adds the gate's first policies or settings", "It adds %s. The base branch has none, so it was judged by the "+
			"built-in rules as they are, and by its own as well. Its waivers and settings excuse nothing until it is merged.", fileList(changed))
	case g.AlsoOwn:
		g.warn("This pull request changes the gate", "It changes %s. It was judged by the base branch's policies, data, waivers and settings, "+
			"and by its own as well, which excuse nothing until it is merged.", fileList(changed))
	default:
		g.warn("This pull request changes the gate", "It changes %s. It was judged by the base branch's policies, data, waivers and settings. "+
			"The new ones were only validated, and apply once it is merged.", fileList(changed))
		g.ValidateOwn = true
	}
}

func fileList(files []string) string {
	list := strings.Join(files[:min(len(files), namedFiles)], ", ")
	if len(files) > namedFiles {
		list += fmt.Sprintf(" and %d more", len(files)-namedFiles)
	}
	return list
}

// Own is the gate as the pull request would leave it.
func (g *Gate) Own() gate.Options {
	own := g.Options
	own.Policies, own.Data, own.Config, own.Namespaces = g.asked.Policies, g.asked.Data, g.asked.Config, g.asked.Namespaces
	own.Facts = g.asked.Facts
	own.CI.TrustDir, own.CI.IdentityToken, own.Progress = "", nil, nil
	return own
}

// OwnErrors validates the gate as the pull request would leave it.
func (g *Gate) OwnErrors(ctx context.Context) (errs []result.Diagnostic) {
	r, _ := gate.ValidatePolicies(ctx, g.Own()) // The result lists every error.
	for _, d := range r.Diagnostics {
		if d.Severity == result.SeverityError {
			d.Summary = "In this pull request's version of the gate: " + d.Summary
			errs = append(errs, d)
		}
	}
	return errs
}

// RestrictFork previews a fork, which gets no secrets from GitHub, unless the workflow has a plan or asks for a real one.
func (g *Gate) RestrictFork(wantsRealPlan bool) error {
	o := &g.Options
	switch {
	case g.Setup.FailForks:
		return errors.New(`this pull request comes from a fork, and the settings say forks = "fail". ` +
			"A maintainer can push its commits to a branch of this repository and open a pull request from there")
	case o.Plan != "" || len(o.Plans) > 0 || wantsRealPlan:
		return nil
	}
	o.Preview, o.CI.IdentityToken, o.OnUnknown = true, nil, cmp.Or(o.OnUnknown, result.UnknownBlocks)
	g.Notes = append(g.Notes, result.Notef(nowhere, "Previewed without credentials", "This pull request comes from a fork, which gets no secrets, "+
		"so it was planned from provider schemas. A check that a preview cannot decide will %s.", o.OnUnknown))
	return nil
}
