// Package github is the Action's side of GitHub's REST API: one comment, statuses, check
// runs, reviews and artifacts. Calls are retried within a bound, and a retry never posts twice.
package github

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	gh "github.com/google/go-github/v60/github"
)

// TextLimit is the most bytes of a comment's text or a check run's summary.
// It leaves room for the comment's marker below GitHub's 65,535.
const TextLimit = 65000

const (
	attempts = 5
	// lateAttempts are all that a call gets once another has given up, since GitHub is then probably down.
	lateAttempts   = 3
	requestTimeout = 30 * time.Second
	// patience is how long one Client spends on failures and waits before it stops retrying.
	patience = 5 * time.Minute
	// GitHub asks for a second between writes when there are many. The first few need not wait.
	unpacedWrites = 12
	pageSize      = 100
)

// Config says which repository a Client talks to.
type Config struct {
	// APIURL is https://api.github.com, or https://HOST/api/v3 for Enterprise Server.
	APIURL string
	// Repository is owner/name.
	Repository string
	Token      string
}

// Client talks to one repository. It is not safe for concurrent use.
type Client struct {
	base        *url.URL
	token       string
	owner, repo string

	sleep  func(context.Context, time.Duration) error
	waited time.Duration
	writes int
	// requests counts every attempt.
	requests int
	gaveUp   bool
}

// New makes a Client.
func New(c Config) (*Client, error) {
	base, err := url.Parse(strings.TrimSuffix(c.APIURL, "/") + "/")
	if err != nil || base.Host == "" {
		return nil, fmt.Errorf("%q is not the address of GitHub's API", c.APIURL)
	}
	owner, repo, ok := strings.Cut(c.Repository, "/")
	if !ok {
		return nil, fmt.Errorf("the repository %q is not of the form owner/name", c.Repository)
	}
	return &Client{base: base, token: c.Token, owner: owner, repo: repo, sleep: sleep}, nil
}

// Forbidden reports whether a call failed because the token may not make it.
func Forbidden(err error) bool {
	_, limited := rateLimitWait(err, 0)
	return status(err) == http.StatusForbidden && !limited
}

// Requests is how many requests the client has made.
func (c *Client) Requests() int { return c.requests }

// get reads what go-github has no call or no field for. The path follows the repository's.
func (c *Client) get(ctx context.Context, path string, into any) error {
	return c.retry(ctx, func() error {
		api := c.api()
		req, err := api.NewRequest(http.MethodGet, c.path(path), nil)
		if err == nil {
			_, err = api.Do(ctx, req, into)
		}
		return err
	})
}

func (c *Client) repository() string { return c.owner + "/" + c.repo }

func (c *Client) path(rest string) string { return "repos/" + c.repository() + "/" + rest }

// api is new for each request, because go-github remembers a rate limit and
// would refuse the retry without asking GitHub.
func (c *Client) api() *gh.Client {
	c.requests++
	api := gh.NewClient(&http.Client{Timeout: requestTimeout}).WithAuthToken(c.token)
	api.BaseURL, api.UserAgent = c.base, "stackgate"
	return api
}

// retry makes a call that is safe to repeat.
func (c *Client) retry(ctx context.Context, call func() error) error {
	for attempt := 0; ; attempt++ {
		start := time.Now()
		err := call()
		if err == nil || ctx.Err() != nil {
			return err
		}
		c.waited += time.Since(start)
		wait, limited := rateLimitWait(err, attempt)
		if !limited {
			if !inDoubt(err) {
				return err
			}
			wait = time.Second << attempt
		}
		if attempt+1 == attempts || c.gaveUp && attempt+1 == lateAttempts || c.waited+wait > patience {
			c.gaveUp = true
			return fmt.Errorf("giving up at attempt %d: %w", attempt+1, err)
		}
		c.waited += wait
		if err := c.sleep(ctx, wait); err != nil {
			return err
		}
	}
}

// write makes a call that must not happen twice. After a failure that leaves
// its fate in doubt, it is repeated only once landed has said that it was lost.
func (c *Client) write(ctx context.Context, call func() error, landed func() (bool, error)) error {
	if c.writes++; c.writes > unpacedWrites {
		if err := c.sleep(ctx, time.Second); err != nil {
			return err
		}
	}
	doubt := false
	return c.retry(ctx, func() error {
		if doubt {
			if done, err := landed(); done || err != nil {
				return err
			}
		}
		err := call()
		doubt = err != nil && inDoubt(err)
		return err
	})
}

func inDoubt(err error) bool {
	return status(err) == 0 || status(err) >= http.StatusInternalServerError
}

// rateLimitWait recognises both kinds of rate limit, which each come as 403 or 429.
func rateLimitWait(err error, attempt int) (time.Duration, bool) {
	resp := answer(err)
	if resp.StatusCode != http.StatusForbidden && resp.StatusCode != http.StatusTooManyRequests {
		return 0, false
	}
	if seconds, err := strconv.ParseUint(resp.Header.Get("Retry-After"), 10, 31); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	reset, bad := strconv.ParseInt(resp.Header.Get("X-RateLimit-Reset"), 10, 64)
	if bad == nil && resp.Header.Get("X-RateLimit-Remaining") == "0" {
		return min(max(time.Until(time.Unix(reset, 0)), 0), time.Hour) + time.Second, true
	}
	limited := resp.StatusCode == http.StatusTooManyRequests || strings.Contains(strings.ToLower(err.Error()), "rate limit")
	return time.Minute << attempt, limited
}

// answer is GitHub's answer to a failed call. Its status is zero if none came.
func answer(err error) http.Response {
	if e, ok := errors.AsType[*gh.ErrorResponse](err); ok {
		return *e.Response
	}
	if e, ok := errors.AsType[*gh.RateLimitError](err); ok {
		return *e.Response
	}
	if e, ok := errors.AsType[*gh.AbuseRateLimitError](err); ok {
		return *e.Response
	}
	return http.Response{}
}

func status(err error) int {
	return answer(err).StatusCode
}

// allPages reads a whole list.
func allPages[T any](page func(gh.ListOptions) ([]T, *gh.Response, error)) ([]T, error) {
	all, _, err := firstPages(math.MaxInt, page)
	return all, err
}

// firstPages reads at most limit pages of a list, and reports whether that was all of it.
func firstPages[T any](limit int, page func(gh.ListOptions) ([]T, *gh.Response, error)) (all []T, whole bool, err error) {
	opts := gh.ListOptions{PerPage: pageSize}
	for range limit {
		items, resp, err := page(opts)
		if err != nil {
			return nil, false, err
		}
		all = append(all, items...)
		if resp.NextPage <= opts.Page {
			return all, true, nil
		}
		opts.Page = resp.NextPage
	}
	return all, false, nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
