//go:build unix

package standin_test

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/stackgate/stackgate/engine/internal/plugin"
	"github.com/stackgate/stackgate/engine/internal/standin"
	"github.com/stackgate/stackgate/internal/testenv"
	"github.com/stackgate/stackgate/internal/testprovider"
)

// The probe speaks protocol 6, and random speaks 5.
func TestRelayEqualsADirectPlan(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		shared := strings.Replace(everyKind, "timestamp()", "1", 1) + `
provider "probe" { zone = "a" }
provider "probe" {
  alias = "b"
  zone  = "b"
}
data "probe_fact" "f" {}
resource "probe_thing" "b" {
  provider = probe.b
  name     = data.probe_fact.f.value
}
`
		dir := b.root(shared + `
resource "probe_thing" "replaced" { name = "1" }
resource "probe_thing" "gone" {}
resource "random_string" "s" { length = 4 }`)
		compare := func() {
			if diff := cmp.Diff(b.direct(dir).ok().changes, b.relay(dir).ok().changes); diff != "" {
				t.Errorf("-direct +relayed:\n%s", diff)
			}
		}
		compare()
		b.apply(dir)
		b.rewrite(dir, shared+`
resource "probe_thing" "replaced" { name = "2" }
resource "random_string" "s" { length = 5 }
resource "random_integer" "i" {
  min = 1
  max = 9
}
import {
  to = random_integer.i
  id = "5,1,9"
}`)
		compare()
	})
}

func TestRelayPassesOnValidation(t *testing.T) {
	t.Parallel()
	b := terraformBench(t)
	b.relay(b.root(`resource "random_string" "s" { length = 0 }`)).says("error", "must be at least 1")
}

// zones configures one provider instance, and plans one resource, for each name.
func zones(endpoint *testprovider.Endpoint, names ...string) string {
	var b strings.Builder
	for _, name := range names {
		fmt.Fprintf(&b, "provider \"probe\" {\nalias = %[1]q\nzone = %[1]q\nendpoint = %[2]q\n}\n", name, endpoint.Address)
		fmt.Fprintf(&b, "resource \"probe_thing\" %[1]q { provider = probe.%[1]s }\n", name)
	}
	return b.String()
}

func alive(pids []int) []int {
	return slices.DeleteFunc(pids, func(pid int) bool { return syscall.Kill(pid, 0) != nil })
}

func TestRelayKeepsProcessesUntilTheInstallerCloses(t *testing.T) {
	t.Parallel()
	b, endpoint := terraformBench(t), testprovider.Listen(t)
	b.relay(b.root(zones(endpoint, "a", "b"))).ok()
	b.relay(b.root(zones(endpoint, "b", "c"))).ok()
	if pids := endpoint.Callers(); len(pids) != 3 || len(alive(pids)) != 3 {
		t.Errorf("three configurations should have three live processes: %v", pids)
	}
	b.installer.Close()
	if left := alive(endpoint.Callers()); len(left) > 0 {
		t.Errorf("still running: %v", left)
	}
}

func TestRelayBoundsProcessesWithoutDeadlock(t *testing.T) {
	t.Parallel()
	b, endpoint := terraformBench(t), testprovider.Listen(t)
	var plans sync.WaitGroup
	for plan := range 4 {
		var names []string
		for n := range standin.MaxInstances {
			names = append(names, fmt.Sprintf("z%d_%d", plan, n))
		}
		plans.Go(func() {
			o := b.relay(b.root(zones(endpoint, names...)))
			for _, name := range names {
				if change := o.changes["probe_thing."+name]; change == nil || change.After.(map[string]any)["zone"] != name {
					t.Errorf("%s was not planned by its own provider: %+v %+v", name, change, o.diags)
				}
			}
		})
	}
	plans.Wait()
	eventually(t, "the surplus processes to end", func() bool { return len(alive(endpoint.Callers())) <= plugin.MaxProcesses })
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func TestRelayNeverConfiguresWithUnknowns(t *testing.T) {
	t.Parallel()
	fallback := testprovider.Listen(t)
	b := newBench(t, testenv.Tool(t, "terraform"), append(testprovider.Env(t), "PROBE_ENDPOINT="+fallback.Address))
	dir := b.root("provider \"probe\" { endpoint = timestamp() }\nresource \"probe_thing\" \"t\" {}")
	b.relay(dir).says("error", "Provider configuration is not known")
	if len(fallback.Callers()) > 0 {
		t.Error("the provider dialled")
	}
	config := b.config(dir, true)
	config.AllowUnknown = true
	if b.serve(t.Context(), dir, config).ok(); len(fallback.Callers()) == 0 {
		t.Error("the provider did not dial when it was allowed to")
	}
}

func TestRelayReportsACrashAndRecovers(t *testing.T) {
	t.Parallel()
	b := terraformBench(t)
	o := b.relay(b.root(`resource "probe_thing" "t" { fault = "crash" }`))
	o.says("error", "the probe provider crashed (exit status 2)")
	o.says("error", "panic: the probe was told to crash")
	b.relay(b.root(`resource "probe_thing" "t" {}`)).ok()
}

func TestCancellingLeavesNothingBehind(t *testing.T) {
	b, endpoint := terraformBench(t), testprovider.Listen(t)
	dir := b.root(`resource "probe_thing" "t" { fault = "hang" }` + "\n" + `provider "probe" { endpoint = "` + endpoint.Address + `" }`)
	temporary, err := plugin.SocketDir()
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(temporary)
	t.Setenv("TMPDIR", temporary)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	done := make(chan outcome, 1)
	go func() { done <- b.serve(ctx, dir, b.config(dir, true)) }()
	eventually(t, "the provider to start", func() bool { return len(endpoint.Callers()) > 0 })
	cancel()
	if o := <-done; !o.diags.HasErrors() {
		t.Error("the plan did not fail")
	}
	eventually(t, "the provider to end", func() bool { return len(alive(endpoint.Callers())) == 0 })
	eventually(t, "the sockets to go", func() bool {
		left, _ := os.ReadDir(temporary)
		return len(left) == 0
	})
}
