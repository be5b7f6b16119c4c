package gate

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/fix"
	"github.com/stackgate/stackgate/gate/internal/project"
	"github.com/stackgate/stackgate/internal/redact"
	"github.com/stackgate/stackgate/internal/text"
)

// Fix applies the fixes that Check offers, and returns the result of checking again. An edit
// that makes the plan fail, or replace or delete a resource that exists, is undone. Notes say what was done.
func Fix(ctx context.Context, o Options) (*result.Result, error) {
	f := newFixer(o)
	r, _ := Check(ctx, f.options)
	for round := 0; round < maxRounds && ctx.Err() == nil; round++ {
		fixes := f.untried(r)
		if len(fixes) == 0 {
			break
		}
		r = f.attempt(ctx, r, fixes)
	}
	r.Diagnostics = append(r.Diagnostics, f.notes...)
	r.Verdict = r.Decide()
	return r, errorOf(ctx, r)
}

// Diff is Check, and also gives its fixes as a unified diff. It writes nothing.
func Diff(ctx context.Context, o Options) (string, *result.Result, error) {
	f := newFixer(o)
	r, err := Check(ctx, f.options)
	var diff strings.Builder
	for _, e := range f.edited(f.untried(r)) {
		mark := text.UTF8Mark(f.project.Abs(e.name))
		diff.WriteString(fix.Diff(e.name, mark+e.before, mark+e.after, redact.New(f.options.Secrets)))
	}
	return diff.String(), r, err
}

const (
	// maxRounds bounds the fixes that only others make possible.
	maxRounds = 5
	// maxChecks bounds the search for the edit that does harm.
	maxChecks = 20
)

type fixer struct {
	options Options
	project *project.Project
	// tried holds the findings that a fix was written for. None gets a second.
	tried  map[string]bool
	checks int
	notes  []result.Diagnostic
}

func newFixer(o Options) *fixer {
	o.Secrets = cmp.Or(o.Secrets, &result.Secrets{})
	return &fixer{options: o, project: resolve(o).project, tried: map[string]bool{}}
}

// offers holds the findings that each fix is for.
type offers map[*result.Fix][]result.Finding

func (f *fixer) untried(r *result.Result) offers {
	fixes := offers{}
	for _, finding := range r.Findings {
		if finding.Fix != nil && !f.tried[finding.ID] {
			fixes[finding.Fix] = append(fixes[finding.Fix], finding)
		}
	}
	return fixes
}

// editedFile is a file's text, before and after its fixes.
type editedFile struct {
	name, before, after string
	made                []*result.Fix
}

func (f *fixer) edited(fixes offers) (files []editedFile) {
	byFile := map[string][]*result.Fix{}
	for one := range fixes {
		byFile[one.File] = append(byFile[one.File], one)
	}
	for _, name := range slices.Sorted(maps.Keys(byFile)) {
		if content, err := readEditable(f.project, name); err == nil {
			after, made := fix.Apply(string(content), byFile[name])
			files = append(files, editedFile{name, string(content), after, made})
		}
	}
	return files
}

// attempt writes the fixes, and keeps them if the plan is none the worse. It returns the result for the files as they then are.
func (f *fixer) attempt(ctx context.Context, before *result.Result, fixes offers) *result.Result {
	if len(f.options.Plans) > 0 {
		return f.withoutPlanning(before, fixes)
	}
	files := f.edited(fixes)
	made, ok := f.write(files, fixes)
	if !ok {
		return before
	}
	after, _ := Check(ctx, f.options)
	f.checks++
	harm := fix.HarmDone(before, after)
	if harm == nil {
		doubt := ""
		if f.options.Preview {
			doubt = " A preview cannot show whether that replaces a resource that exists: read the next plan."
		}
		f.conclude(made, result.Notef, "Fixed", doubt)
		return after
	}
	f.restore(files)
	suspects := offers{}
	for one, findings := range made {
		if slices.ContainsFunc(findings, harm.Hits) {
			suspects[one] = findings
		}
	}
	if len(suspects) == 0 && len(made) > 1 && f.checks < maxChecks && ctx.Err() == nil {
		return f.bisect(ctx, before, made)
	}
	if len(suspects) == 0 {
		suspects = made
	}
	f.conclude(suspects, result.Warningf, "A fix was undone", " With that, "+harm.Text+". Make the edit by hand if that is what you want.")
	return before
}

// bisect tries half of the fixes, and then what is left of the others.
func (f *fixer) bisect(ctx context.Context, before *result.Result, fixes offers) *result.Result {
	half := offers{}
	for _, one := range fixes.sorted()[:len(fixes)/2] {
		half[one] = fixes[one]
	}
	r := f.attempt(ctx, before, half)
	if rest := f.untried(r); len(rest) > 0 {
		return f.attempt(ctx, r, rest)
	}
	return r
}

func (o offers) sorted() []*result.Fix {
	return slices.SortedFunc(maps.Keys(o), func(a, b *result.Fix) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Edit.Start-b.Edit.Start, strings.Compare(a.Text, b.Text))
	})
}

// withoutPlanning serves a saved plan, which cannot show what an edit does.
func (f *fixer) withoutPlanning(r *result.Result, fixes offers) *result.Result {
	risky := maps.Clone(fixes)
	maps.DeleteFunc(risky, func(one *result.Fix, _ []result.Finding) bool { return !one.MayReplace })
	maps.DeleteFunc(fixes, func(one *result.Fix, _ []result.Finding) bool { return one.MayReplace })
	f.conclude(risky, result.Warningf, "A fix was left out", " That could replace a resource that exists, which a saved plan cannot show. Run stackgate fix without --plan.")
	made, _ := f.write(f.edited(fixes), fixes)
	f.conclude(made, result.Notef, "Fixed", " The saved plan is from before that. Plan again.")
	return r
}

// write changes all of the files that may be written or none, and returns the fixes in them.
func (f *fixer) write(files []editedFile, fixes offers) (made offers, ok bool) {
	made = offers{}
	for i, e := range files {
		err := text.Rewrite(f.project.Abs(e.name), []byte(e.after))
		if errors.Is(err, fs.ErrPermission) {
			refused := maps.Clone(fixes)
			maps.DeleteFunc(refused, func(one *result.Fix, _ []result.Finding) bool { return one.File != e.name })
			f.conclude(refused, result.Warningf, "A fix was left out", " The file or its folder is read-only.")
			continue
		} else if err != nil {
			f.restore(files[:i])
			f.conclude(fixes, result.Warningf, "A fix was left out", "")
			f.notes = append(f.notes, result.Errorf(result.Position{File: e.name}, "Cannot write a fix", "No file was changed: %v.", err))
			return nil, false
		}
		for _, one := range e.made {
			made[one] = fixes[one]
		}
	}
	return made, len(made) > 0
}

// restore leaves alone a file that somebody has saved while the plan ran.
func (f *fixer) restore(files []editedFile) {
	for _, e := range files {
		now, err := readEditable(f.project, e.name)
		switch {
		case err != nil, string(now) == e.before:
		case string(now) == e.after:
			err = text.Rewrite(f.project.Abs(e.name), []byte(e.before))
		default:
			err = errors.New("it has been changed since")
		}
		if err != nil {
			f.notes = append(f.notes, result.Errorf(result.Position{File: e.name}, "Cannot undo a fix", "%s still has the edit: %v.", e.name, err))
		}
	}
}

// conclude says what became of fixes, which are not tried again.
func (f *fixer) conclude(fixes offers, say func(result.Position, string, string, ...any) result.Diagnostic, summary, more string) {
	for _, one := range fixes.sorted() {
		for _, finding := range fixes[one] {
			f.tried[finding.ID] = true
		}
		first := fixes[one][0]
		f.notes = append(f.notes, say(result.Position{File: one.File, Line: one.StartLine}, summary, "The rule %s sets %s of %s.%s", first.Rule, first.Attribute, first.Address, more))
	}
}
