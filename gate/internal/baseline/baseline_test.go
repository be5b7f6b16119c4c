package baseline

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackgate/stackgate/engine/result"
)

// origins is a tracer. A path that it lacks is not written, and so is complete.
type origins map[string]result.Origin

func (o origins) Origin(path result.Path) result.Origin {
	if origin, written := o[fmt.Sprint(path)]; written {
		return origin
	}
	return result.Origin{Complete: true}
}

func (origins) Known(result.Path) *result.Partial { return nil }

type neverAsked struct{ origins }

func (neverAsked) Origin(result.Path) result.Origin {
	panic("traced, although its known values differ")
}

// commit is a stack, planned from nothing. In the component net, a subnet
// refers to a vpc. In app, a server refers to the subnet, and a disk to the
// server. An image comes from a data source. A queue uses the second provider.
type commit struct {
	*result.Deployment
	net, app                                *result.PlannedUnit
	vpc, subnet, server, disk, image, queue *result.Resource
	main, second                            *result.Provider
}

func newCommit() *commit {
	c := &commit{Deployment: &result.Deployment{Context: &result.Context{Deployment: "prod"}, Stateless: true, StateKey: "one"}}
	provider := func(name string) *result.Provider {
		c.Providers = append(c.Providers, &result.Provider{Address: name, Config: result.Object(`{"region":"eu"}`), Tracer: origins{}})
		return c.Providers[len(c.Providers)-1]
	}
	unit := func(name string) *result.PlannedUnit {
		c.Units = append(c.Units, &result.PlannedUnit{Unit: result.Unit{Component: name, Status: result.Planned}})
		return c.Units[len(c.Units)-1]
	}
	add := func(u *result.PlannedUnit, name string, upstream ...*result.Resource) *result.Resource {
		r := &result.Resource{
			Address: "t." + name, Type: "t", Name: name, Action: result.Create, After: result.Object(`{}`), Provider: c.main,
			Context: &result.Context{Component: u.Component}, Tracer: origins{},
		}
		if len(upstream) > 0 {
			r.Unknown, r.Tracer = []result.Path{{"on", 0, "id"}}, origins{"[on]": from(upstream...)}
		}
		u.Resources = append(u.Resources, r)
		return r
	}
	c.main, c.second = provider("provider.p.main"), provider("provider.p.second")
	// The dependents come first, so that a change must spread against the order.
	c.app, c.net = unit("component.app"), unit("component.net")
	c.vpc = add(c.net, "vpc")
	c.subnet = add(c.net, "subnet", c.vpc)
	c.server = add(c.app, "server", c.subnet)
	c.disk = add(c.app, "disk", c.server)
	c.image, c.queue = add(c.app, "image"), add(c.app, "queue")
	c.image.Unknown, c.image.Tracer = []result.Path{{"ami"}}, origins{"[ami]": {External: true, Complete: true}}
	c.queue.Provider = c.second
	return c
}

func from(upstream ...*result.Resource) result.Origin {
	return result.Origin{Resources: upstream, Digest: "id", Complete: true}
}

func setOrigin(r *result.Resource, path result.Path, origin result.Origin) {
	r.Tracer.(origins)[fmt.Sprint(path)] = origin
}

func edit(r *result.Resource) { r.After, r.Tracer = result.Object(`{"size":2}`), neverAsked{} }

func apply(head, base *commit) []Gap {
	side := func(c *commit, top string) Side {
		return Side{Plan: &result.Plan{Deployments: []*result.Deployment{c.Deployment}}, Repository: top}
	}
	return Comparison{Head: side(head, "/head"), Base: side(base, "/base"), Kept: []string{"prod"}}.Apply()
}

// news lists the resources that the base does not vouch for, by action.
func news(c *commit) string {
	var found []string
	for _, r := range c.Input().Resources {
		if r.Prior == nil {
			found = append(found, string(r.Action)+":"+r.Name)
		}
	}
	slices.Sort(found)
	return strings.Join(found, " ")
}

func TestWhatAChangeTouches(t *testing.T) {
	both := func(change func(*commit)) func(head, base *commit) {
		return func(head, base *commit) { change(head); change(base) }
	}
	fromVPC := func(c *commit) {
		c.second.Unknown, c.second.Tracer = []result.Path{{"host"}}, origins{"[host]": from(c.vpc)}
	}
	withState := both(func(c *commit) { c.Stateless = false })
	for _, test := range []struct {
		name   string
		change func(head, base *commit)
		want   string
	}{
		{"nothing", func(_, _ *commit) {}, ""},
		{"the checkout's path", func(head, base *commit) {
			head.vpc.After, base.vpc.After = result.Object(`{"at":"/head/a"}`), result.Object(`{"at":"/base/a"}`)
		}, ""},
		{"a value downstream", func(head, _ *commit) { edit(head.disk) }, "update:disk"},
		{"a value upstream", func(head, _ *commit) { edit(head.vpc) }, "update:disk update:server update:subnet update:vpc"},
		{"a sensitive mark", func(head, _ *commit) { head.queue.AfterSensitive = []result.Path{{"a"}} }, "update:queue"},
		{"a reference", func(head, _ *commit) { setOrigin(head.disk, result.Path{"on"}, from(head.vpc)) }, "update:disk"},
		{"the order of references", func(head, base *commit) {
			setOrigin(head.disk, result.Path{"on"}, from(head.vpc, head.subnet))
			setOrigin(base.disk, result.Path{"on"}, from(base.subnet, base.vpc))
		}, "update:disk"},
		{"a digest", func(head, _ *commit) {
			setOrigin(head.image, result.Path{"ami"}, result.Origin{External: true, Digest: "other", Complete: true})
		}, "update:image"},
		{"what cannot be followed", both(func(c *commit) { setOrigin(c.server, result.Path{"on"}, result.Origin{}) }), "update:disk update:server"},
		{"no tracer", both(func(c *commit) { c.queue.Tracer = nil }), "update:queue"},
		{"ignore_changes", func(_, base *commit) { setOrigin(base.queue, result.Ignored, from()) }, "update:queue"},
		{"an unknown for_each", func(head, _ *commit) { setOrigin(head.queue, result.Expansion, from()) }, "update:queue"},
		{"a trigger", func(head, base *commit) {
			both(func(c *commit) { setOrigin(c.queue, result.Triggers, from(c.disk)) })(head, base)
			edit(head.disk)
		}, "update:disk update:queue"},
		{"a move", func(head, _ *commit) {
			head.vpc.Address, head.net.Moves = "t.main", []result.Move{{From: "t.vpc", To: "t.main"}}
		}, ""},
		{"an implied move", func(head, _ *commit) { head.vpc.Address = "t.vpc[0]" }, ""},
		{"a rename", func(head, _ *commit) { head.server.Address = "t.other" }, "create:server delete:server update:disk"},
		{"a provider", func(head, _ *commit) { head.second.Config = result.Object(`{"region":"us"}`) }, "update:image update:queue"},
		{"a provider's version", func(head, _ *commit) { head.second.Version = "2.0.0" }, ""},
		{"another provider that is set alike", func(head, _ *commit) { head.queue.Provider = head.main }, ""},
		{"a provider that rests on a resource", both(fromVPC), ""},
		{"what a provider rests on", func(head, base *commit) {
			both(fromVPC)(head, base)
			edit(head.vpc)
		}, "update:disk update:image update:queue update:server update:subnet update:vpc"},
		{"the state", func(head, _ *commit) { head.StateKey = "two" }, "create:disk create:image create:queue create:server create:subnet create:vpc"},
		{"a failed base", func(_, base *commit) { base.net.Status = result.Errored }, "create:disk create:image create:queue create:server create:subnet create:vpc"},
		{"nothing, with state", withState, ""},
		{"a value upstream, with state", func(head, base *commit) {
			withState(head, base)
			edit(head.server)
		}, "create:disk create:server"},
		{"a replacement at both commits", func(head, base *commit) {
			withState(head, base)
			head.vpc.Action, base.vpc.Action = result.Replace, result.Replace
		}, "replace:vpc"},
	} {
		t.Run(test.name, func(t *testing.T) {
			head, base := newCommit(), newCommit()
			test.change(head, base)
			apply(head, base)
			if diff := cmp.Diff(test.want, news(head)); diff != "" {
				t.Error(diff)
			}
			if test.want != "" && head.Prior != nil {
				t.Error("the deployment counts as unchanged")
			}
		})
	}
}

func TestPriorOfAMoveHasTheOldAddress(t *testing.T) {
	head, base := newCommit(), newCommit()
	head.queue.Address, head.queue.Module = "module.prod.t.queue", "module.prod"
	head.app.Moves = []result.Move{{From: "t.queue", To: "module.prod.t.queue"}}
	apply(head, base)
	if r := head.queue; r.Action != result.NoOp || r.MovedFrom != "t.queue" || r.Prior.Address != "t.queue" || r.Prior.Module != "" || head.Prior != nil {
		t.Errorf("got %+v, which was %+v", r, r.Prior)
	}
}

func TestAnotherStateExcusesNothingAndHidesNoDelete(t *testing.T) {
	head, base := newCommit(), newCommit()
	head.StateKey, head.app.Resources = "two", head.app.Resources[:3]
	edit(head.disk)
	apply(head, base)
	if head.main.Prior != nil || head.app.Prior != nil || head.Prior != nil {
		t.Error("something has a prior")
	}
	if want := []result.Deletion{{Address: "t.queue", Action: result.Delete}}; !slices.Equal(head.app.Deletions, want) || !head.disk.MayReplace || head.vpc.MayReplace {
		t.Errorf("deletes %v; the disk and vpc may be replaced: %v, %v", head.app.Deletions, head.disk.MayReplace, head.vpc.MayReplace)
	}
}

func TestDroppedComponent(t *testing.T) {
	for forget, want := range map[bool]result.Changes{false: {Remove: 4, Total: 4}, true: {Forget: 4, Total: 4}} {
		head, base := newCommit(), newCommit()
		head.Units, head.Removals = head.Units[1:], []result.Removal{{From: "component.app", Forget: forget}}
		if gaps := apply(head, base); len(gaps) > 0 || len(head.Units) != 2 || head.Units[1].Changes != want {
			t.Errorf("got %s and the gaps %v, want %+v", news(head), gaps, want)
		}
	}
}

func TestFailedBaseIsAGap(t *testing.T) {
	head, base := newCommit(), newCommit()
	base.net.Status, base.net.Reason = result.Errored, "It broke."
	if diff := cmp.Diff([]Gap{{Deployment: "prod", Cause: "It broke.", Stateless: true}}, apply(head, base)); diff != "" {
		t.Error(diff)
	}
}
