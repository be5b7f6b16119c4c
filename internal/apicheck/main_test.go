package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackgate/stackgate/internal/testenv"
)

const released = `
-- go.mod --
module example.test/m
go 1.26
-- stack/stack.go --
package stack
import "example.test/m/internal/tfconfig"
const Limit = 10
type Unit struct{ Name, Dir string }
func (u *Unit) Plan(n int) error { return nil }
type Source interface{ Read() string }
func Load(tree *tfconfig.Tree) *Unit { return nil }
-- internal/tfconfig/tree.go --
package tfconfig
type Tree struct{ Path string }
func (Tree) Walk() {}
func Unreachable() {}
-- report/report.go --
package report
import "example.test/m/stack"
func Write(stack.Unit) {}
`

// moved has the same API, with its types behind aliases and its internal package renamed.
const moved = `
-- go.mod --
module example.test/m
go 1.26
-- stack/stack.go --
package stack
import ("example.test/m/internal/config"; "example.test/m/internal/units")
const Limit = units.Limit
type Unit = units.Unit
type Source = units.Source
func Load(tree *config.Tree) *Unit { return nil }
-- internal/units/units.go --
package units
const Limit = 10
type Unit struct{ Name, Dir string }
func (u *Unit) Plan(n int) error { return nil }
type Source interface{ Read() string }
-- internal/config/tree.go --
package config
type Tree struct{ Path string }
func (Tree) Walk() {}
-- report/report.go --
package report
import "example.test/m/internal/units"
func Write(units.Unit) {}
`

func TestBreaks(t *testing.T) {
	before, err := load(testenv.Dir(t, released))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ name, from, to, want string }{
		{"only moved", "", "", ""},
		{"added field and method", "Dir string }", "Dir string; Size int }\nfunc (Unit) More() {}", ""},
		{"lost name", "type Source = units.Source", "", "stack.Source: removed"},
		{"lost package", "-- report/", "-- internal/report/", "report.Write: removed"},
		{"lost field", "Name, Dir", "Name", "stack.Unit.Dir: removed"},
		{"lost method", ") Plan(", ") plan(", "(*stack.Unit).Plan: removed"},
		{"changed method", "n int", "n string", "(*stack.Unit).Plan: changed from func(int) error to func(string) error"},
		{"changed function", "Write(units.Unit)", "Write(*units.Unit)", "report.Write: changed from func(stack.Unit) to func(*internal/units.Unit)"},
		{"copy in place of an alias", "Write(units.Unit) {}", "Write(Unit) {}\ntype Unit units.Unit", "report.Write: changed from func(stack.Unit) to func(report.Unit)"},
		{"changed constant", "= 10", "= 11", "stack.Limit: value changed from 10 to 11"},
		{"no longer comparable", "Dir string }", "Dir string; waits []string }", "stack.Unit: old is comparable, new is not"},
		{"interface gains a method", "Read() string", "Read() string; Close()", "internal/units.Source.Close: added"},
		{"internal type loses a field", "Path string", "", "internal/tfconfig.Tree.Path: removed"},
		{"internal type loses a method", "func (Tree) Walk() {}", "", "internal/tfconfig.Tree.Walk: removed"},
	} {
		t.Run(c.name, func(t *testing.T) {
			after, err := load(testenv.Dir(t, strings.Replace(moved, c.from, c.to, 1)))
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(c.want, strings.Join(breaks(before, after), "\n")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestCheckComparesTheWorkingTreeWithACommit(t *testing.T) {
	dir := testenv.Dir(t, released)
	for _, c := range []struct{ script, commit, want string }{
		{"git init -q && git add . && git commit -qm released", "HEAD", ""},
		{"rm -r report", "HEAD", "report.Write: removed"},
		{"echo 'var _ = missing' >>stack/stack.go", "HEAD", "undefined: missing"},
		{"", "0123456", "git fetch --unshallow"},
	} {
		shell := exec.CommandContext(t.Context(), "bash", "-ec", c.script)
		shell.Dir, shell.Env = dir, testenv.Env(t)
		if out, err := shell.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", c.script, err, out)
		}
		if err := check(dir, c.commit); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("after %q: got %v, want %q", c.script, err, c.want)
		}
	}
}
