// Package fix turns the value that a rule would set into an edit, at the place where the value is written.
package fix

import (
	"slices"
	"sync"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/attrpath"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/redact"
)

// Part is a deployment of a target.
type Part struct{ Target, Deployment string }

// Finder gathers, plan by plan, where findings' values are written and which subjects share them.
type Finder struct {
	// Read gives a file's text, if it may be edited.
	Read func(file string) ([]byte, error)
	// Resolve names the file that a name leads to, through any symbolic links.
	Resolve func(file string) string
	// Users lists the parts that a change to a file can affect, planned or not.
	Users func(file string) []Part

	mu      sync.Mutex
	wanted  map[findingKey]wish
	planned map[Part]bool
	// subjects gives the sources of each plan's subjects.
	subjects []func() map[subjectKey]*result.Source
}

type subjectKey struct {
	Part
	component, address string
}

type findingKey struct {
	subjectKey
	rule, attribute, set string
}

func keyOf(f *result.Finding) findingKey {
	return findingKey{subjectKey{Part{f.Target, f.Deployment}, f.Component, f.Address}, f.Rule, f.Attribute, f.Set}
}

// wish is where a finding's value is written.
type wish struct {
	site *result.Site
	// exists is set when the subject does, so that an edit could replace it.
	exists bool
}

// subject is what a fix needs of a resource or a provider.
type subject struct {
	tracer    result.SourceTracer
	sensitive []result.Path
	exists    bool
}

// mostKept is the number of subjects up to which a plan is kept, in the hope that nothing will ask about it.
const mostKept = 500

// Add takes in a plan, with the findings on it. It is safe for concurrent use.
func (f *Finder) Add(plan *result.Plan, findings []result.Finding, isOnlyPlan bool) {
	if isOnlyPlan && !slices.ContainsFunc(findings, func(finding result.Finding) bool { return finding.Set != "" }) {
		return
	}
	subjects, whole := subjectsOf(plan)
	wanted := map[findingKey]wish{}
	for i := range findings {
		if key := keyOf(&findings[i]); key.set != "" && findings[i].Outcome == result.OutcomeDeny {
			if site := subjects[key.subjectKey].site(key.attribute); site != nil {
				wanted[key] = wish{site, subjects[key.subjectKey].exists}
			}
		}
	}
	if isOnlyPlan && len(wanted) == 0 {
		return
	}
	sources := sync.OnceValue(func() map[subjectKey]*result.Source {
		all := make(map[subjectKey]*result.Source, len(subjects))
		for key, s := range subjects {
			all[key] = s.tracer.Source(nil)
		}
		return all
	})
	if len(subjects) > mostKept {
		sources()
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.wanted == nil {
		f.wanted, f.planned = map[findingKey]wish{}, map[Part]bool{}
	}
	for key, w := range wanted {
		f.wanted[key] = w
	}
	for _, part := range whole {
		f.planned[part] = true
	}
	f.subjects = append(f.subjects, sources)
}

// subjectsOf also lists the parts of which every unit was planned.
func subjectsOf(plan *result.Plan) (subjects map[subjectKey]subject, whole []Part) {
	subjects = map[subjectKey]subject{}
	add := func(in *result.Context, address string, tracer result.Tracer, s subject) {
		if s.tracer, _ = tracer.(result.SourceTracer); s.tracer != nil {
			subjects[subjectKey{Part{in.Target, in.Deployment}, in.Component, address}] = s
		}
	}
	for _, d := range plan.Deployments {
		for _, p := range d.Providers {
			add(p.Context, p.Address, p.Tracer, subject{sensitive: p.Sensitive, exists: !d.Stateless})
		}
		for _, u := range d.Units {
			for _, r := range u.Resources {
				if r.Action != result.Delete && r.Action != result.Forget {
					add(r.Context, r.Address, r.Tracer, subject{sensitive: r.AfterSensitive, exists: r.Action != result.Create})
				}
			}
		}
		if !slices.ContainsFunc(d.Units, func(u *result.PlannedUnit) bool { return u.Status == result.Errored }) {
			whole = append(whole, Part{d.Context.Target, d.Context.Deployment})
		}
	}
	return subjects, whole
}

// site is nil for an attribute that is written nowhere, or is a secret.
func (s subject) site(attribute string) *result.Site {
	path, _ := attrpath.Parse(attribute)
	if s.tracer == nil || len(path) == 0 || slices.ContainsFunc(s.sensitive, func(secret result.Path) bool {
		n := min(len(secret), len(path))
		return slices.Equal(secret[:n], path[:n])
	}) {
		return nil
	}
	if source := s.tracer.Source(path); source != nil {
		return source.Written
	}
	return nil
}

// Offers reads what it needs, once every plan is in. The function that it returns
// gives a fix to each finding whose edit would change only the subjects that ask for it.
func (f *Finder) Offers() func([]result.Finding, *redact.Redactor) {
	if len(f.wanted) == 0 {
		return nil
	}
	names := map[string]string{}
	resolve := func(name string) string {
		if names[name] == "" {
			names[name] = f.Resolve(name)
		}
		return names[name]
	}
	users, files := newUsers(f.subjects, resolve), map[string]*file{}
	for key, w := range f.wanted {
		site := *w.site
		if site.File = resolve(site.File); hclfile.IsJSON(site.File) != hclfile.IsJSON(w.site.File) {
			delete(f.wanted, key)
			continue
		}
		f.wanted[key] = wish{&site, w.exists}
		if _, read := files[site.File]; !read {
			files[site.File] = f.open(site.File)
		}
	}
	return func(findings []result.Finding, redactor *redact.Redactor) {
		for _, p := range f.proposals(findings) {
			if in := files[p.site.File]; in != nil && !p.disputed && (!in.unseen || in.isOneDeployments(p.site)) && users.only(p.site, p.subjects) {
				p.offer(in.fix(p.site, p.set), redactor)
			}
		}
	}
}

func (f *Finder) proposals(findings []result.Finding) map[place]*proposal {
	proposals := map[place]*proposal{}
	for i := range findings {
		finding := &findings[i]
		w, ok := f.wanted[keyOf(finding)]
		if !ok || finding.Waived || finding.Existing || finding.Outcome != result.OutcomeDeny {
			continue
		}
		at := placeOf(w.site)
		if proposals[at] == nil {
			proposals[at] = &proposal{site: w.site, set: finding.Set, subjects: map[subjectKey]bool{}}
		}
		p := proposals[at]
		p.findings, p.subjects[keyOf(finding).subjectKey] = append(p.findings, finding), true
		p.disputed, p.exists = p.disputed || p.set != finding.Set, p.exists || w.exists
	}
	return proposals
}

// proposal is an edit that findings ask for.
type proposal struct {
	site *result.Site
	set  string
	// disputed is set when they ask for different values.
	disputed, exists bool
	findings         []*result.Finding
	subjects         map[subjectKey]bool
}

func (p *proposal) offer(fix *result.Fix, redactor *redact.Redactor) {
	if fix == nil || hasSecret(fix.Old, redactor) || hasSecret(fix.Text, redactor) {
		return
	}
	fix.MayReplace = p.exists
	for _, finding := range p.findings {
		finding.Fix = fix
	}
}

func (f *Finder) open(name string) *file {
	content, err := f.Read(name)
	if err != nil {
		return nil
	}
	opened := newFile(name, string(content))
	opened.unseen = slices.ContainsFunc(f.Users(name), func(part Part) bool { return !f.planned[part] })
	return opened
}
