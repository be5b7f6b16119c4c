package planjson

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

var actions = map[string]result.Action{
	"no-op": result.NoOp, "create": result.Create, "update": result.Update, "delete": result.Delete, "forget": result.Forget,
	"delete,create": result.Replace, "create,delete": result.Replace,
	"create,forget": result.Create, "forget,create": result.Create,
}

// entry is an element of resource_changes, before it is checked.
type entry struct {
	*Change
	mode, resourceType, actions string
	// These three are HCP Terraform's.
	component, previousComponent string
	indexUnknown                 bool
}

func (r *reader) change() *Change {
	e := r.entry()
	if r.err == nil {
		r.fail(e.place())
	}
	if r.err == nil {
		r.fail(e.classify())
	}
	if e.Managed() && !e.Leaves() && e.After == nil {
		e.After, e.Unknown = result.Object("{}"), whole // values that were left out cannot have been checked
	}
	return e.Change
}

func (r *reader) entry() entry {
	e := entry{Change: &Change{}}
	if r.source != nil {
		e.Raw = &Raw{}
	}
	start := r.offset()
	r.object(func(name string) { r.entryMember(&e, name) })
	if e.Raw != nil {
		e.Raw.Entry = r.since(start)
	}
	return e
}

func (r *reader) entryMember(e *entry, name string) {
	switch name {
	case "address":
		e.Address = string(r.text())
	case "previous_address":
		e.Previous = string(r.text())
	case "deposed":
		e.Deposed = string(r.text())
	case "mode":
		e.mode = r.word()
	case "type":
		e.resourceType = r.word()
	case "provider_name":
		e.Provider = ProviderSource(r.word())
	case "component_instance_address":
		e.component = r.word()
	case "previous_component_instance_address":
		e.previousComponent = r.word()
	case "action_reason":
		e.ActionReason = r.word()
	case "index_unknown":
		e.indexUnknown = rawjson.IsTrue(r.value())
	case "change":
		r.changeBody(e)
	default:
		r.value()
	}
}

func (r *reader) changeBody(e *entry) {
	defer r.release()
	var before, after []byte
	r.object(func(name string) {
		switch name {
		case "actions":
			e.actions = r.actions()
		case "before":
			before = r.hold()
		case "after":
			after = r.hold()
		case "after_unknown":
			e.Unknown = r.mask(r.value())
		case "before_sensitive":
			e.BeforeSensitive = r.mask(r.value())
		case "after_sensitive":
			e.AfterSensitive = r.mask(r.value())
		case "replace_paths":
			e.ReplacePaths = paths(r.value())
		case "importing":
			e.Importing = !rawjson.IsNull(r.value())
		default:
			r.value()
		}
	})
	r.setValues(e.Change, before, after)
}

func paths(v []byte) (found []result.Path) {
	for _, steps := range rawjson.Elements(v) {
		var path result.Path
		for _, step := range rawjson.Elements(steps) {
			if index, err := strconv.Atoi(string(step)); err == nil {
				path = append(path, index)
			} else if rawjson.IsString(step) {
				path = append(path, string(rawjson.Text(step)))
			} else {
				break // a set's member is named by its whole value
			}
		}
		found = append(found, path)
	}
	return found
}

func (r *reader) setValues(c *Change, before, after []byte) {
	c.Before = r.normalObject(before, nil, c.BeforeSensitive)
	if !c.Unknown.Any() && c.BeforeSensitive == c.AfterSensitive && bytes.Equal(before, after) {
		c.After = c.Before
	} else {
		c.After = r.normalObject(after, c.Unknown, c.AfterSensitive)
	}
	if c.Raw != nil {
		c.Raw.Before, c.Raw.After = before, after
	}
}

func (r *reader) normalObject(v []byte, unknown, sensitive *Mask) result.Object {
	if r.err != nil || rawjson.IsNull(v) || unknown.All() {
		return nil
	}
	if !rawjson.IsObject(v) {
		r.fail(malformed("the values in %s should be objects", r.decoder.StackPointer()))
		return nil
	}
	normal, err := r.values.normalise(v, unknown, sensitive, false)
	r.fail(err)
	return bytes.Clone(normal)
}

func (r *reader) actions() string {
	words := make([]string, 0, 2)
	r.array(func() { words = append(words, r.word()) })
	return strings.Join(words, ",")
}

// place reads the entry's address. In a Stack's plan it starts with the component.
func (e *entry) place() (err error) {
	if e.Address == "" {
		return malformed("a resource change has no address")
	}
	if e.component != "" {
		e.placeInStack()
	}
	if e.Previous == e.Address {
		e.Previous = ""
	}
	if e.Path, err = address.Parse(e.Address); err != nil || e.Path.Last().Type == "" {
		return malformed("%q is not the address of a resource", shorten(e.Address))
	}
	if e.indexUnknown {
		e.Path[len(e.Path)-1].Key = address.UnknownKey()
		e.Address = e.Path.String()
	}
	if last := &e.Path[len(e.Path)-1]; e.resourceType != "" {
		last.Type = e.resourceType // what other tools' policies match on
	}
	return nil
}

// classify sets the action of a managed resource.
func (e *entry) classify() error {
	switch kind := e.Path.Last().Kind; {
	case kind != address.Resource && e.mode != "managed":
		return nil
	case e.mode == "data" && e.actions == "read":
		return nil
	case e.mode != "managed" && e.mode != "":
		return malformed("%s has the mode %q, but the address of a managed resource", e.Address, shorten(e.mode))
	}
	if e.Action = actions[e.actions]; e.Action == "" {
		return unknownActions(e.Address, e.actions)
	}
	e.ForgetsPrior = e.Action == result.Create && e.actions != "create"
	return nil
}

func (r *reader) deferredChange() {
	var c *Change
	var reason string
	r.object(func(name string) {
		switch name {
		case "resource_change", "resource_instance":
			c = r.change()
		case "reason":
			reason = r.word()
		case "deferred":
			reason = r.intern(rawjson.Text(rawjson.Get(r.value(), "reason")))
		default:
			r.value()
		}
	})
	if c == nil {
		r.fail(malformed("a deferred change names no resource"))
		return
	}
	c.Deferred, c.Reason = true, reason
	r.add(c)
}
