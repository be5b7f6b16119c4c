package publish

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/stackgate/stackgate/action/github"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/report"
)

// keyLimit is how many of the findings that share a fix a suggestion is known by.
const keyLimit = 50

// suggestions are the fixes whose lines the pull request's head has as they were checked.
func (p Place) suggestions(r *result.Result, lines *lineMap) (all []github.Suggestion) {
	if !p.speaksOfPull() {
		return nil
	}
	for _, s := range report.Suggestions(r) {
		fix := s.Fix
		if file, start, exact := lines.span(fix.File, fix.StartLine, fix.EndLine); exact {
			all = append(all, github.Suggestion{
				Keys: keys(file, s), File: file, StartLine: start, EndLine: start + fix.EndLine - fix.StartLine, Text: fix.Text, Reason: s.Markdown,
			})
		}
	}
	return all
}

// keys hold the subject too, since two blocks of one file may need the same text.
func keys(file string, s report.Suggestion) (all []string) {
	for _, f := range s.Findings {
		sum := sha256.Sum256(fmt.Appendf(nil, "%q", []string{f.Rule, file, s.Fix.Text, f.Target, f.Deployment, f.Component, f.Address}))
		if key := fmt.Sprintf("%x", sum[:8]); len(all) < keyLimit && !slices.Contains(all, key) {
			all = append(all, key)
		}
	}
	return all
}

func (p Place) suggest(ctx context.Context, suggestions []github.Suggestion) error {
	if len(suggestions) == 0 {
		return nil
	}
	return p.Client.Suggest(ctx, github.Review{
		PullRequest: p.Event.Pull.Number, Commit: p.Event.Commit, Gate: p.Name, Author: p.CommentAuthor, Suggestions: suggestions,
	})
}
