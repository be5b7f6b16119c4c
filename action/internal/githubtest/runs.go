package githubtest

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	gh "github.com/google/go-github/v60/github"
)

// Run is a workflow run. Its id is its place in Server.Runs, from 1.
type Run struct {
	ID         int       `json:"id"`
	Path       string    `json:"path"`
	Event      string    `json:"event"`
	HeadSHA    string    `json:"head_sha"`
	Status     string    `json:"status"`
	Conclusion string    `json:"conclusion"`
	CreatedAt  time.Time `json:"created_at"`
	// Artifact is the name of the archive, if the run uploaded one.
	Artifact string `json:"-"`
	Archive  []byte `json:"-"`
	Expired  bool   `json:"-"`
}

func (s *Server) listRuns(w http.ResponseWriter, r *http.Request) {
	var runs []*Run
	for i, run := range slices.Backward(s.Runs) {
		if run.ID = i + 1; run.HeadSHA == r.FormValue("head_sha") {
			runs = append(runs, run)
		}
	}
	reply(w, http.StatusOK, map[string]any{"total_count": len(runs), "workflow_runs": page(w, r, runs)})
}

// listArtifacts gives a run's archive the run's id, beside an artifact that is no result.
func (s *Server) listArtifacts(w http.ResponseWriter, r *http.Request) {
	var list gh.ArtifactList
	if run := s.Runs[index(r)]; run.Artifact != "" {
		list.Artifacts = []*gh.Artifact{{ID: gh.Int64(int64(run.ID)), Name: &run.Artifact, Expired: &run.Expired}, {ID: gh.Int64(1000), Name: gh.String("logs")}}
	}
	reply(w, http.StatusOK, list)
}

func (s *Server) redirectToArchive(w http.ResponseWriter, r *http.Request) {
	if s.Runs[index(r)].Expired {
		refuse(w, http.StatusGone, "Artifact has expired")
		return
	}
	http.Redirect(w, r, fmt.Sprint(s.URL, "/store/", r.PathValue("id")), http.StatusFound)
}

func (s *Server) store(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Authorization") != "" {
		s.t.Error("the token was sent to the store of artifacts")
	}
	id, _ := strconv.Atoi(r.PathValue("id"))
	_, _ = w.Write(s.Runs[id-1].Archive)
}
