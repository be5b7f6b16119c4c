package github

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	gh "github.com/google/go-github/v60/github"

	"github.com/stackgate/stackgate/internal/markdown"
)

const (
	// SuggestionRequests is the most that Suggest makes when none fails.
	SuggestionRequests = 2*suggestionPages + 1
	// suggestionPages bounds the reading of a pull request's files, and of its review comments.
	suggestionPages = 5
	// suggestionLimit is ours: GitHub documents none for a review's comments.
	suggestionLimit = 50

	suggestionMarker = "<!-- stackgate suggestion "
)

var newLines = regexp.MustCompile(`(?m)^@@ -\S+ \+(\d+)(?:,(\d+))? @@`)

// Suggestion is a change to whole lines of the pull request's head.
type Suggestion struct {
	// Keys are words that outlast a move of the lines. A suggestion that shares one with an earlier one is not posted.
	Keys []string
	// File is relative to the top of the repository.
	File               string
	StartLine, EndLine int
	// Text replaces the lines, and Reason is Markdown.
	Text, Reason string
}

func (s Suggestion) body() string {
	return suggestionMarker + strings.Join(s.Keys, " ") + " -->\n" + s.Reason + "\n" + markdown.FenceAs("suggestion", s.Text)
}

func (s Suggestion) overlaps(other Suggestion) bool {
	return s.File == other.File && s.StartLine <= other.EndLine && other.StartLine <= s.EndLine
}

// inOneHunk is what GitHub asks of every comment, or it refuses the whole review.
func (s Suggestion) inOneHunk(patch string) bool {
	return slices.ContainsFunc(newLines.FindAllStringSubmatch(patch, -1), func(m []string) bool {
		start, _ := strconv.Atoi(m[1])
		count, _ := strconv.Atoi(cmp.Or(m[2], "1"))
		return start <= s.StartLine && s.EndLine < start+count
	})
}

// Review is a gate's suggestions for one commit of a pull request, the most needed first.
type Review struct {
	PullRequest int
	Commit      string
	// Gate is its name, and Author is as for a Comment.
	Gate, Author string
	Suggestions  []Suggestion
}

// Suggest posts, as one review, the suggestions that lie in the diff and were never posted before.
func (c *Client) Suggest(ctx context.Context, r Review) error {
	chosen, err := c.fitting(ctx, r)
	if err != nil || len(chosen) == 0 {
		return err
	}
	// Looking comes first in every attempt, so a review whose answer was lost is found and not repeated.
	return c.retry(ctx, func() error {
		posted, whole, err := c.suggested(ctx, r)
		if err != nil || !whole {
			return err
		}
		review := &gh.PullRequestReviewRequest{CommitID: &r.Commit, Event: gh.String("COMMENT")}
		for _, s := range chosen {
			if slices.ContainsFunc(s.Keys, func(key string) bool { return posted[key] }) {
				continue
			}
			comment := &gh.DraftReviewComment{Path: &s.File, Body: gh.String(s.body()), Line: &s.EndLine, Side: gh.String("RIGHT")}
			if s.StartLine < s.EndLine {
				comment.StartLine, comment.StartSide = &s.StartLine, comment.Side
			}
			review.Comments = append(review.Comments, comment)
		}
		if review.Comments == nil {
			return nil
		}
		body := markdown.Text(r.Gate) + " suggests these changes."
		if left := len(r.Suggestions) - len(chosen); left > 0 {
			body += fmt.Sprintf(" Another %d lie outside the diff, overlap these or are past the limit of %d: see its comment, or run `stackgate fix`.", left, suggestionLimit)
		}
		review.Body = &body
		_, _, err = c.api().PullRequests.CreateReview(ctx, c.owner, c.repo, r.PullRequest, review)
		return err
	})
}

// fitting chooses without regard to what is posted, so that a second run chooses the same.
func (c *Client) fitting(ctx context.Context, r Review) (chosen []Suggestion, err error) {
	var files []*gh.CommitFile
	err = c.retry(ctx, func() (err error) {
		files, _, err = firstPages(suggestionPages, func(page gh.ListOptions) ([]*gh.CommitFile, *gh.Response, error) {
			return c.api().PullRequests.ListFiles(ctx, c.owner, c.repo, r.PullRequest, &page)
		})
		return err
	})
	patches := map[string]string{}
	for _, file := range files {
		patches[file.GetFilename()] = file.GetPatch()
	}
	for _, s := range r.Suggestions {
		if len(chosen) < suggestionLimit && len(s.body()) <= TextLimit && s.inOneHunk(patches[s.File]) && !slices.ContainsFunc(chosen, s.overlaps) {
			chosen = append(chosen, s)
		}
	}
	return chosen, err
}

// suggested gives the keys of the earlier suggestions, and whether it could read them all. Any App's count:
// one of the user's own cannot ask who it is, and would otherwise start the gate anew with each review.
func (c *Client) suggested(ctx context.Context, r Review) (keys map[string]bool, whole bool, err error) {
	comments, whole, err := firstPages(suggestionPages, func(page gh.ListOptions) ([]*gh.PullRequestComment, *gh.Response, error) {
		return c.api().PullRequests.ListComments(ctx, c.owner, c.repo, r.PullRequest, &gh.PullRequestListCommentsOptions{ListOptions: page})
	})
	keys, self := map[string]bool{}, r.Author
	for _, comment := range comments {
		rest, marked := strings.CutPrefix(comment.GetBody(), suggestionMarker)
		author := comment.GetUser().GetLogin()
		isApp := strings.HasSuffix(author, "[bot]")
		if marked && !isApp && self == "" {
			if self, err = c.login(ctx); err != nil {
				return nil, false, err
			}
		}
		if marked && (isApp || strings.EqualFold(author, self)) {
			words, _, _ := strings.Cut(rest, "-->")
			for key := range strings.FieldsSeq(words) {
				keys[key] = true
			}
		}
	}
	return keys, whole, err
}
