package githubtest

import (
	"encoding/json"
	"errors"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	gh "github.com/google/go-github/v60/github"
)

// PullJSON is the pull request with its stack, which go-github's type lacks.
func (s *Server) PullJSON() any {
	var stack any
	if s.StackBase != nil {
		stack = map[string]any{"base": s.StackBase}
	}
	return struct {
		*gh.PullRequest
		Stack any `json:"stack"`
	}{s.Pull, stack}
}

func (s *Server) createStatus(w http.ResponseWriter, r *http.Request) {
	in := Status{Commit: r.PathValue("sha")}
	err := json.NewDecoder(r.Body).Decode(&in)
	if s.invalid(w, r, errors.Join(err,
		must(slices.Contains([]string{"error", "failure", "pending", "success"}, in.State), "a status has a known state"),
		must(utf8.RuneCountInString(in.Description) <= 140, "a description has at most 140 characters"),
		must(!strings.ContainsFunc(in.Description, func(r rune) bool { return utf8.RuneLen(r) == 4 }), "a description has no character of four bytes"))) {
		return
	}
	s.Statuses = append(s.Statuses, in)
	reply(w, http.StatusCreated, in)
}

// files is the pull request's diff, from where its head parted from main.
func (s *Server) files() (files []*gh.CommitFile) {
	out, err := exec.Command("git", "--git-dir", filepath.Join(s.GitRoot, Repository+".git"), "-c", "core.quotePath=false",
		"diff", "--no-renames", "--unified=3", "main..."+s.Pull.GetHead().GetSHA()).Output()
	if err != nil {
		s.t.Errorf("git diff: %v", err)
	}
	for _, file := range strings.Split("\n"+string(out), "\n+++ b/")[1:] {
		file, _, _ = strings.Cut(file, "\ndiff --git")
		name, patch, _ := strings.Cut(file, "\n")
		files = append(files, &gh.CommitFile{Filename: gh.String(strings.TrimSpace(name)), Patch: &patch})
	}
	return files
}

var hunk = regexp.MustCompile(`^@@ \S+ \+(\d+)`)

// hunks numbers each file's hunks from 1, by the lines of the head that they show.
func (s *Server) hunks() map[string]map[int]int {
	all := map[string]map[int]int{}
	for _, file := range s.files() {
		lines, number, line := map[int]int{}, 0, 0
		for text := range strings.Lines(file.GetPatch()) {
			if m := hunk.FindStringSubmatch(text); m != nil {
				line, _ = strconv.Atoi(m[1])
				number++
			} else if text[0] == ' ' || text[0] == '+' {
				lines[line] = number
				line++
			}
		}
		all[file.GetFilename()] = lines
	}
	return all
}

// createReview refuses the whole review for one bad comment, and removes no duplicates.
func (s *Server) createReview(w http.ResponseWriter, r *http.Request) {
	var in gh.PullRequestReviewRequest
	err := errors.Join(json.NewDecoder(r.Body).Decode(&in), must(in.GetEvent() == "COMMENT", "a review without an event stays unseen"),
		must(in.GetBody() != "", "a review has a body"), must(in.GetCommitID() == s.Pull.GetHead().GetSHA(), "a review is of the head"))
	hunks := s.hunks()
	for _, c := range in.Comments {
		lines := hunks[c.GetPath()]
		err = errors.Join(err, must(len(c.GetBody()) <= textLimit, "a comment has at most 65,535 bytes"),
			must(c.GetSide() == "RIGHT" && lines[c.GetLine()] > 0, "a comment's line is in the diff"),
			must(c.StartLine == nil || c.GetStartLine() < c.GetLine() && c.GetStartSide() == "RIGHT", "start_line comes before line"),
			must(c.StartLine == nil || lines[c.GetStartLine()] == lines[c.GetLine()], "a comment's lines are in one hunk"))
	}
	if s.invalid(w, r, err) {
		return
	}
	for _, c := range in.Comments {
		s.ReviewComments = append(s.ReviewComments, &gh.PullRequestComment{
			User: &gh.User{Login: gh.String(s.Login)}, Body: c.Body, Path: c.Path, StartLine: c.StartLine, Line: c.Line,
		})
	}
	s.AddReview(s.Login, "COMMENTED", in.GetBody())
	reply(w, http.StatusOK, s.Reviews[len(s.Reviews)-1])
}
