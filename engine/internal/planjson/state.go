package planjson

import (
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

func (r *reader) priorState(name string) {
	if name == "values" {
		r.stateValues(r.priorResource)
	} else {
		r.value()
	}
}

// stateValues walks planned_values or the prior state's values one resource at
// a time, so that neither is ever in memory as a whole.
func (r *reader) stateValues(resource func()) {
	r.object(func(name string) {
		if name == "root_module" {
			r.stateModule(resource)
			return
		}
		if v := r.value(); name == "outputs" {
			r.declaredSecrets(v)
		}
	})
}

func (r *reader) stateModule(resource func()) {
	r.object(func(name string) {
		switch name {
		case "resources":
			r.array(resource)
		case "child_modules":
			r.array(func() { r.stateModule(resource) })
		default:
			r.value()
		}
	})
}

// priorResource notes a managed resource, whose values its change repeats, and
// reads a data source, which has no change when it was read while planning.
func (r *reader) priorResource() {
	defer r.release()
	var text, mode, dependsOn string
	var values, sensitive []byte
	r.object(func(name string) {
		switch name {
		case "address":
			text = string(r.text())
		case "mode":
			mode = r.word()
		case "values":
			values = r.hold()
		case "sensitive_values":
			sensitive = r.hold()
		case "depends_on":
			dependsOn = r.intern(r.value())
		default:
			r.value()
		}
	})
	if mode == "managed" {
		if r.plan.state[text] = dependsOn; len(r.plan.state) > MaxInstances {
			r.fail(tooMany())
		}
	} else if path, err := address.Parse(text); err == nil && path.Last().Kind == address.Data {
		c := &Change{Address: text, Path: path, AfterSensitive: r.mask(sensitive)}
		if r.source != nil {
			c.Raw = &Raw{}
		}
		r.setValues(c, nil, values)
		r.add(c)
	}
}

// DependedOn lists the resource blocks that a change's object depended on in the prior state.
func (p *Plan) DependedOn(c *Change) []string {
	var blocks []string
	for block := range rawjson.Strings([]byte(p.state[c.Address])) {
		blocks = append(blocks, string(block))
	}
	return blocks
}
