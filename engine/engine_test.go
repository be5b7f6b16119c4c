package engine

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/debuglog"
)

func TestEngineSeesAnEditBetweenPlans(t *testing.T) {
	t.Parallel()
	r := newRootTest(t, "-- root/main.tf --\nlocals {\n")
	e := New(r.options)
	defer e.Close()
	if plan := e.Plan(t.Context(), r.target); !result.HasErrors(plan.Diagnostics) {
		t.Fatal("a broken root was planned")
	}
	r.shell("echo } >>main.tf")
	if plan := e.Plan(t.Context(), r.target); len(plan.Diagnostics) > 0 {
		t.Errorf("after the edit: %+v", plan.Diagnostics)
	}
}

func TestDebugLogTellsWhereTheTimeWent(t *testing.T) {
	t.Parallel()
	r := newRootTest(t, `
-- root/main.tf --
variable "prefix" {}
resource "random_pet" "a" { prefix = var.prefix }
`)
	r.options.Env = append(r.options.Env, "STACKGATE_CACHE="+t.TempDir())
	r.target.Preview, r.target.Variables = true, []Variable{{Name: "prefix", Text: "a-value"}}
	logged := func() string {
		var log strings.Builder
		e := New(r.options)
		e.Plan(debuglog.With(t.Context(), slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))), r.target)
		e.Close()
		if strings.Contains(log.String(), "a-value") {
			t.Errorf("a value is in:\n%s", &log)
		}
		return log.String()
	}
	wantAll(t, logged(), `"program chosen" target=root product=Terraform`, "provider is in a filesystem mirror", "cached=false",
		"provider process started", "program=terraform command=plan", "exit=0", `"batch planned" size=1 preview=true`)
	wantAll(t, logged(), "provider is in the cache", "cached=true")
}
