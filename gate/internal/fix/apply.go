package fix

import (
	"cmp"
	"slices"
	"strings"

	udiff "github.com/aymanbagabas/go-udiff"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/redact"
)

// Apply makes the fixes of one file. It passes over one that clashes with another, or whose lines have changed since.
func Apply(text string, fixes []*result.Fix) (fixed string, made []*result.Fix) {
	fixes = slices.SortedFunc(slices.Values(fixes), func(a, b *result.Fix) int {
		return cmp.Or(a.Edit.Start-b.Edit.Start, a.Edit.End-b.Edit.End, strings.Compare(a.Edit.Text, b.Edit.Text))
	})
	var out strings.Builder
	in, done := newFile("", text), 0
	type addition struct {
		at   int
		name string
	}
	added := map[addition]bool{}
	// members holds the whole lines that go in where the text is done.
	var members []string
	flush := func() {
		if members != nil {
			out.WriteString(together(members))
		}
		members = nil
	}
	for _, fix := range fixes {
		edit := fix.Edit
		if edit.Start < done || edit.End > len(text) {
			continue
		}
		_, start, _ := in.line(edit.Start)
		_, _, end := in.line(edit.End)
		// Two arguments of one block that is missing take two rounds.
		name, _, _ := strings.Cut(strings.TrimSpace(edit.Text), " ")
		rival := added[addition{edit.Start, name}] || edit.Start == done && len(made) > 0 && (edit.End > edit.Start || !strings.HasSuffix(edit.Text, "\n"))
		if rival || strings.ReplaceAll(text[start:end], "\r\n", "\n") != fix.Old {
			continue
		}
		if edit.Start > done {
			flush()
		}
		if out.WriteString(text[done:edit.Start]); edit.Start == edit.End && strings.HasSuffix(edit.Text, "\n") {
			members = append(members, edit.Text)
		} else {
			out.WriteString(edit.Text)
		}
		done, made, added[addition{edit.Start, name}] = edit.End, append(made, fix), true
	}
	flush()
	return out.String() + text[done:], made
}

// Diff is a unified diff, with fewer lines around the changes where those would show a secret.
func Diff(name, before, after string, redactor *redact.Redactor) (diff string) {
	if strings.Contains(name, " ") {
		name += "\t" // Without it, patch takes the first word for the name.
	}
	edits := udiff.Lines(before, after)
	for around := udiff.DefaultContextLines; around >= 0; around-- {
		diff, _ = udiff.ToUnified("a/"+name, "b/"+name, before, edits, around) // The edits are its own.
		var lines []string
		for line := range strings.Lines(diff) {
			if shown, isContext := strings.CutPrefix(line, " "); isContext {
				lines = append(lines, strings.TrimRight(shown, "\r\n"))
			}
		}
		if !hasSecret(strings.Join(lines, "\n"), redactor) {
			break
		}
	}
	return diff
}
