package policy_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/policy"
)

const endless = `some a in numbers.range(1, 500); some b in numbers.range(1, 500); some c in numbers.range(1, 500); some d in numbers.range(1, 500); a + b + c + d < 0`

// doubling defines v40, which is twice v39, and so on.
func doubling(first, twice string) string {
	code := "\nv0 := " + first
	for i := 1; i <= 40; i++ {
		code += fmt.Sprintf("\nv%d := %s", i, strings.ReplaceAll(twice, "@", fmt.Sprint("v", i-1)))
	}
	return code
}

func TestARunawayPolicyIsStoppedAndNamed(t *testing.T) {
	brief, small := policy.Limits{Time: 500 * time.Millisecond}, policy.Limits{Memory: 16 << 20, Time: time.Minute}
	for name, c := range map[string]struct {
		code   string
		limits policy.Limits
		says   string
	}{
		"loop":          {`deny contains "no" if { ` + endless + ` }`, brief, "ran for more than 500ms"},
		"tracked loop":  {`deny contains "no" if { input.after.x; ` + endless + ` }`, brief, "ran for more than 500ms"},
		"range":         {`deny contains "no" if count(numbers.range(1, 10000000000)) == 0`, policy.Limits{}, "numbers.range"},
		"shift":         {`deny contains "no" if bits.lsh(1, 100000000) == 0`, policy.Limits{}, "bits.lsh"},
		"string":        {`deny contains "no" if v40 == ""` + doubling(`input.type`, `concat("", [@, @])`), small, "16 MiB"},
		"array":         {`deny contains "no" if count(v40) == 0` + doubling(`input.after.list`, `array.concat(@, @)`), small, "16 MiB"},
		"network":       {`deny contains "no" if count(net.cidr_expand("10.0.0.0/1")) == 0`, small, "16 MiB"},
		"comprehension": {`deny contains "no" if count([[a, b] | some a in numbers.range(1, 9999); some b in numbers.range(1, 9999)]) == 0`, small, "16 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			f := one("resource", c.code)
			f["policy/q.rego"] = "package stackgate.resource.q\ndeny contains \"still checked\""
			options := f.options(t)
			options.Limits = c.limits
			r := resource("t.a", `{"x": "?", "list": [1]}`)
			findings, diags := load(t, options).Evaluate(t.Context(), deployment(r, r, r))
			mustContain(t, describe(diags), "error policy/p.rego:1", "The policy p (policy/p.rego) was stopped", c.says)
			if got := outcomes(findings); got != "deny deny deny" {
				t.Errorf("the other policy gave: %s", got)
			}
		})
	}
}

func TestAPolicyIsNotStoppedForTheMemoryOfAnother(t *testing.T) {
	limited := func(code string) *policy.Set {
		options := one("resource", code).options(t)
		options.Limits = policy.Limits{Memory: 16 << 20, Time: time.Minute}
		return load(t, options)
	}
	greedy := limited(`deny contains "no" if count([[a, b] | some a in numbers.range(1, 9999); some b in numbers.range(1, 9999)]) == 0`)
	slow := limited(`deny contains "found" if { all := numbers.range(1, 600); some a in all; some b in all; a + b == 1200 }`)
	d := deployment(resource("t.a", `{}`))
	stopped := make(chan string)
	go func() {
		_, diags := greedy.Evaluate(t.Context(), d)
		stopped <- describe(diags)
	}()
	findings, diags := slow.Evaluate(t.Context(), d)
	if mustContain(t, <-stopped, "16 MiB"); outcomes(findings) != "deny" || len(diags) > 0 {
		t.Errorf("got %s %s", outcomes(findings), describe(diags))
	}
}

func TestCancellingIsAnError(t *testing.T) {
	set := load(t, one("resource", `deny contains "no" if { `+endless+` }`).options(t))
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, diags := set.Evaluate(ctx, deployment(resource("t.a", `{}`)))
	mustContain(t, describe(diags), "error", "did not finish")
}

func TestTooManyFindings(t *testing.T) {
	options := one("resource", `deny contains sprintf("%d", [n]) if some n in numbers.range(1, 5)`).options(t)
	options.Limits.Findings = 10
	set, r := load(t, options), resource("t.a", `{}`)
	if got := len(evaluate(t, set, deployment(r, r))); got != 10 {
		t.Errorf("got %d findings at the limit", got)
	}
	_, diags := set.Evaluate(t.Context(), deployment(r, r, r))
	mustContain(t, describe(diags), "error", "limit of 10 findings")
}

func TestOpeningTheNetworkAndTheEnvironment(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		fmt.Fprint(w, "{}")
	}))
	defer server.Close()
	d := deployment(resource("t.a", `{}`))

	schema := one("resource", fmt.Sprintf(`deny contains "no" if json.match_schema({}, {"$ref": %q})`, server.URL))
	load(t, schema.options(t)).Evaluate(t.Context(), d)
	if requests.Load() > 0 {
		t.Error("a schema's $ref was fetched although the network is closed")
	}

	options := one("resource", fmt.Sprintf(`deny contains sprintf("%%s %%v", [http.send({"method": "GET", "url": %q}).raw_body, opa.runtime()])`, server.URL)).options(t)
	options.Allow = policy.Allow{HTTPSend: true, Env: []string{"TEAM=a=b"}}
	findings := evaluate(t, load(t, options), d)
	if want := `{} {"env": {"TEAM": "a=b"}}`; findings[0].Outcome != result.OutcomeDeny || findings[0].Message != want || requests.Load() != 1 {
		t.Errorf("got %+v after %d requests", findings, requests.Load())
	}
}
