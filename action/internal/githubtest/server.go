// Package githubtest is a GitHub on loopback that enforces the documented limits.
// It lives under /api/v3, as Enterprise Server does.
package githubtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"testing"

	gh "github.com/google/go-github/v60/github"
)

// The one repository, its one pull request, and the credentials that the server accepts.
const (
	Repository  = "acme/infra"
	Number      = 7
	Token       = "ghs_canaryRepositoryToken"
	TeamsToken  = "ghp_canaryPersonalToken"
	OIDCBearer  = "canaryOidcRequestBearer"
	OIDCPrefix  = "canaryIdentityToken."
	ActionsUser = "github-actions[bot]"

	api             = "/api/v3"
	writesPerMinute = 80
)

// Server is the fake. Set and read its fields only while no request is under way.
type Server struct {
	// URL is GITHUB_SERVER_URL, and APIURL is GITHUB_API_URL.
	URL, APIURL string
	// GitRoot holds the bare repository, as acme/infra.git. Its other files are served as they are.
	GitRoot string
	// Login is the token's owner. Only a personal token may ask for it.
	Login string
	// ReadOnly is the token of a fork.
	ReadOnly bool
	// Statusless is the token of a workflow that does not grant statuses: write.
	Statusless bool
	// Terse leaves external ids and counts of annotations out of lists of check runs.
	Terse bool

	Pull     *gh.PullRequest
	Reviews  []*gh.PullRequestReview
	Comments []*gh.IssueComment
	Checks   []*gh.CheckRun
	Statuses []Status
	// ReviewComments are those on lines.
	ReviewComments []*gh.PullRequestComment
	// StackBase is set while the pull request is in a stack.
	StackBase *gh.PullRequestBranch
	// PullsOf lists the pull requests that hold a commit, merged or not.
	PullsOf map[string][]*gh.PullRequest
	Runs    []*Run
	// Members maps "org/slug/user" to the state of the membership.
	Members map[string]string

	Faults []*Fault
	// Requests lists the API calls, as "METHOD path".
	Requests  []string
	Audiences []string

	t      testing.TB
	mu     sync.Mutex
	writes int
}

// Status is a commit status.
type Status struct {
	Commit      string `json:"-"`
	State       string `json:"state"`
	Context     string `json:"context"`
	Description string `json:"description"`
	URL         string `json:"target_url"`
}

// Fault spoils the answer to some requests.
type Fault struct {
	// Method and Path choose the requests. Path is any part of the path.
	Method, Path string
	// Times is how many are spoilt.
	Times int
	// Landed does the request's work first.
	Landed bool
	// Status zero drops the connection.
	Status  int
	Header  map[string]string
	Message string
}

// New starts a server that lasts as long as the test.
func New(t testing.TB) *Server {
	t.Helper()
	s := &Server{t: t, Login: ActionsUser, GitRoot: t.TempDir()}
	mux := http.NewServeMux()
	mux.Handle(api+"/", http.StripPrefix(api, s.guard(s.routes())))
	mux.HandleFunc("GET /store/{id}", s.store)
	mux.HandleFunc("GET /oidc", s.identityToken)
	mux.HandleFunc("/"+Repository+".git/", s.git)
	mux.Handle("/", http.FileServer(http.Dir(s.GitRoot)))
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.URL, s.APIURL = server.URL, server.URL+api
	return s
}

func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.Requests = append(s.Requests, r.Method+" "+r.URL.Path)
		write := r.Method != http.MethodGet
		if write {
			s.writes++
		}
		personal := r.Header.Get("Authorization") == "Bearer "+TeamsToken
		switch fault := s.fault(r); {
		case personal && !strings.HasPrefix(r.URL.Path, "/orgs/"):
			refuse(w, http.StatusForbidden, "Resource not accessible by personal access token")
		case !personal && r.Header.Get("Authorization") != "Bearer "+Token:
			refuse(w, http.StatusUnauthorized, "Bad credentials")
		case write && s.ReadOnly, s.Statusless && strings.Contains(r.URL.Path, "/statuses/"):
			refuse(w, http.StatusForbidden, "Resource not accessible by integration")
		case write && s.writes > writesPerMinute:
			s.t.Errorf("more than %d writes", writesPerMinute)
			refuse(w, http.StatusForbidden, "You have exceeded a secondary rate limit.")
		case fault != nil:
			fault.serve(w, r, next)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (s *Server) fault(r *http.Request) *Fault {
	for _, f := range s.Faults {
		if f.Times > 0 && (f.Method == "" || f.Method == r.Method) && strings.Contains(r.URL.Path, f.Path) {
			f.Times--
			return f
		}
	}
	return nil
}

func (f *Fault) serve(w http.ResponseWriter, r *http.Request, next http.Handler) {
	if f.Landed {
		next.ServeHTTP(httptest.NewRecorder(), r)
	}
	if f.Status == 0 {
		panic(http.ErrAbortHandler)
	}
	for name, value := range f.Header {
		w.Header().Set(name, value)
	}
	refuse(w, f.Status, f.Message)
}

// git serves the repository as a private one, through git's own server.
func (s *Server) git(w http.ResponseWriter, r *http.Request) {
	if _, password, _ := r.BasicAuth(); password != Token || len(r.Header.Values("Authorization")) != 1 {
		w.Header().Set("WWW-Authenticate", `Basic realm="GitHub"`)
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	git, err := exec.LookPath("git")
	if err != nil {
		s.t.Error(err)
	}
	backend := cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + s.GitRoot, "GIT_HTTP_EXPORT_ALL=1"}}
	backend.ServeHTTP(w, r)
}

func (s *Server) identityToken(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.Header.Get("Authorization") != "Bearer "+OIDCBearer {
		refuse(w, http.StatusUnauthorized, "Bad credentials")
		return
	}
	s.Audiences = append(s.Audiences, r.FormValue("audience"))
	reply(w, http.StatusOK, map[string]string{"value": OIDCPrefix + r.FormValue("audience")})
}

func page[T any](w http.ResponseWriter, r *http.Request, all []T) []T {
	size, _ := strconv.Atoi(r.FormValue("per_page"))
	if size < 1 {
		size = 30
	}
	size = min(size, 100)
	number, _ := strconv.Atoi(r.FormValue("page"))
	number = max(number, 1)
	if number*size < len(all) {
		w.Header().Set("Link", fmt.Sprintf(`<http://%s%s%s?per_page=%d&page=%d>; rel="next"`, r.Host, api, r.URL.Path, size, number+1))
	}
	return append([]T{}, all[min((number-1)*size, len(all)):min(number*size, len(all))]...)
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func refuse(w http.ResponseWriter, status int, message string) {
	reply(w, status, map[string]string{"message": message})
}
