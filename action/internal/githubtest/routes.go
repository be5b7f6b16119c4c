package githubtest

import (
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	gh "github.com/google/go-github/v60/github"
)

const textLimit = 65535

func (s *Server) routes() http.Handler {
	repo, number := "/repos/"+Repository, strconv.Itoa(Number)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /user", s.user)
	mux.HandleFunc("GET /orgs/{org}/teams/{slug}/memberships/{user}", s.membership)
	mux.HandleFunc("GET "+repo+"/pulls/"+number, func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, s.PullJSON()) })
	mux.HandleFunc("GET "+repo+"/pulls/"+number+"/files", func(w http.ResponseWriter, r *http.Request) { reply(w, http.StatusOK, page(w, r, s.files())) })
	mux.HandleFunc("GET "+repo+"/pulls/"+number+"/comments", func(w http.ResponseWriter, r *http.Request) { reply(w, http.StatusOK, page(w, r, s.ReviewComments)) })
	mux.HandleFunc("POST "+repo+"/pulls/"+number+"/reviews", s.createReview)
	mux.HandleFunc("POST "+repo+"/statuses/{sha}", s.createStatus)
	mux.HandleFunc("GET "+repo+"/commits/{sha}/pulls", func(w http.ResponseWriter, r *http.Request) {
		reply(w, http.StatusOK, page(w, r, s.PullsOf[r.PathValue("sha")]))
	})
	mux.HandleFunc("GET "+repo+"/actions/runs", s.listRuns)
	mux.HandleFunc("GET "+repo+"/actions/runs/{id}/artifacts", s.listArtifacts)
	mux.HandleFunc("GET "+repo+"/actions/artifacts/{id}/zip", s.redirectToArchive)
	mux.HandleFunc("GET "+repo+"/pulls/"+number+"/reviews", func(w http.ResponseWriter, r *http.Request) { reply(w, http.StatusOK, page(w, r, s.Reviews)) })
	mux.HandleFunc("GET "+repo+"/issues/"+number+"/comments", func(w http.ResponseWriter, r *http.Request) { reply(w, http.StatusOK, page(w, r, s.Comments)) })
	mux.HandleFunc("POST "+repo+"/issues/"+number+"/comments", s.putComment)
	mux.HandleFunc("PATCH "+repo+"/issues/comments/{id}", s.putComment)
	mux.HandleFunc("POST "+repo+"/check-runs", s.createCheck)
	mux.HandleFunc("PATCH "+repo+"/check-runs/{id}", s.updateCheck)
	mux.HandleFunc("GET "+repo+"/check-runs/{id}/annotations", func(w http.ResponseWriter, r *http.Request) {
		reply(w, http.StatusOK, page(w, r, s.Checks[index(r)].Output.Annotations))
	})
	mux.HandleFunc("GET "+repo+"/commits/{sha}/check-runs", s.listChecks)
	return mux
}

// index turns an id back into its place in a list.
func index(r *http.Request) int {
	id, _ := strconv.Atoi(r.PathValue("id"))
	return id - 1
}

// invalid answers 422, and fails the test: stackgate must never break a limit.
func (s *Server) invalid(w http.ResponseWriter, r *http.Request, err error) bool {
	if err != nil {
		s.t.Errorf("%s %s: %v", r.Method, r.URL.Path, err)
		refuse(w, http.StatusUnprocessableEntity, "Validation Failed")
	}
	return err != nil
}

func must(holds bool, rule string) error {
	if holds {
		return nil
	}
	return errors.New(rule)
}

func (s *Server) user(w http.ResponseWriter, _ *http.Request) {
	if strings.HasSuffix(s.Login, "[bot]") {
		refuse(w, http.StatusForbidden, "Resource not accessible by integration")
		return
	}
	reply(w, http.StatusOK, gh.User{Login: &s.Login})
}

// membership hides every team from the job's token.
func (s *Server) membership(w http.ResponseWriter, r *http.Request) {
	state, ok := s.Members[r.PathValue("org")+"/"+r.PathValue("slug")+"/"+r.PathValue("user")]
	if !ok || r.Header.Get("Authorization") == "Bearer "+Token && s.Login == ActionsUser {
		refuse(w, http.StatusNotFound, "Not Found")
		return
	}
	reply(w, http.StatusOK, gh.Membership{State: &state})
}

// AddComment adds a comment to the pull request.
func (s *Server) AddComment(author, body string) *gh.IssueComment {
	comment := &gh.IssueComment{ID: gh.Int64(int64(len(s.Comments) + 1)), User: &gh.User{Login: &author}, Body: &body}
	s.Comments = append(s.Comments, comment)
	return comment
}

// AddReview adds a review to the pull request.
func (s *Server) AddReview(author, state, body string) {
	s.Reviews = append(s.Reviews, &gh.PullRequestReview{User: &gh.User{Login: &author}, State: &state, Body: &body})
}

func (s *Server) putComment(w http.ResponseWriter, r *http.Request) {
	var in gh.IssueComment
	err := json.NewDecoder(r.Body).Decode(&in)
	if s.invalid(w, r, errors.Join(err, must(in.GetBody() != "" && len(in.GetBody()) <= textLimit, "a comment has 1 to 65,535 bytes"))) {
		return
	}
	if r.Method == http.MethodPost {
		reply(w, http.StatusCreated, s.AddComment(s.Login, in.GetBody()))
		return
	}
	s.Comments[index(r)].Body = in.Body
	reply(w, http.StatusOK, s.Comments[index(r)])
}

func (s *Server) createCheck(w http.ResponseWriter, r *http.Request) {
	var in gh.CheckRun
	err := json.NewDecoder(r.Body).Decode(&in)
	if s.invalid(w, r, errors.Join(err, validOutput(in.GetOutput()),
		must(in.GetName() != "" && in.GetHeadSHA() != "", "a check run has a name and a commit"),
		must(in.GetStatus() != "completed" || in.GetConclusion() != "", "a completed check run has a conclusion"))) {
		return
	}
	in.ID, in.Output.AnnotationsCount = gh.Int64(int64(len(s.Checks)+1)), gh.Int(len(in.Output.Annotations))
	s.Checks = append(s.Checks, &in)
	reply(w, http.StatusCreated, in)
}

func (s *Server) updateCheck(w http.ResponseWriter, r *http.Request) {
	var in gh.CheckRun
	err, run := json.NewDecoder(r.Body).Decode(&in), s.Checks[index(r)]
	if s.invalid(w, r, errors.Join(err, validOutput(in.GetOutput()), must(in.GetName() == run.GetName(), "an update keeps the name"),
		must(in.Status == nil && in.Conclusion == nil, "GITHUB_TOKEN cannot change a status or conclusion"))) {
		return
	}
	in.Output.Annotations = append(run.Output.Annotations, in.Output.Annotations...)
	in.Output.AnnotationsCount = gh.Int(len(in.Output.Annotations))
	run.Output = in.Output
	reply(w, http.StatusOK, gh.CheckRun{ID: run.ID})
}

func validOutput(out *gh.CheckRunOutput) error {
	if out.GetTitle() == "" || out.GetSummary() == "" {
		return errors.New("an output has a title and a summary")
	}
	err := errors.Join(must(len(out.GetSummary()) <= textLimit && len(out.GetText()) <= textLimit, "a summary has at most 65,535 bytes"),
		must(len(out.Annotations) <= 50, "a request has at most 50 annotations"))
	for _, a := range out.Annotations {
		err = errors.Join(err,
			must(fs.ValidPath(a.GetPath()), "an annotation's path is relative to the repository"),
			must(a.GetStartLine() >= 1 && a.GetEndLine() >= a.GetStartLine(), "an annotation's lines start at 1"),
			must(slices.Contains([]string{"notice", "warning", "failure"}, a.GetAnnotationLevel()), "an annotation has a known level"),
			must(utf8.RuneCountInString(a.GetTitle()) <= 255, "an annotation's title has at most 255 characters"),
			must(a.GetMessage() != "" && len(a.GetMessage()) <= textLimit, "an annotation's message has 1 byte to 64 KB"))
	}
	return err
}

func (s *Server) listChecks(w http.ResponseWriter, r *http.Request) {
	runs := slices.DeleteFunc(slices.Clone(s.Checks), func(run *gh.CheckRun) bool {
		return run.GetHeadSHA() != r.PathValue("sha") || run.GetName() != r.FormValue("check_name")
	})
	for i, run := range runs {
		if s.Terse {
			runs[i] = &gh.CheckRun{ID: run.ID, Output: &gh.CheckRunOutput{Summary: run.Output.Summary}}
		}
	}
	reply(w, http.StatusOK, gh.ListCheckRunsResults{Total: gh.Int(len(runs)), CheckRuns: page(w, r, runs)})
}
