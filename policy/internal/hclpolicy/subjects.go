package hclpolicy

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// registryHost is what a module's source leaves out if it is in the public registry.
const registryHost = "registry.terraform.io/"

// surroundings is the part of meta that all subjects of a deployment share.
type surroundings struct{ stack, workspace cty.Value }

func stackMeta(name, deployment, group cty.Value) cty.Value {
	return cty.ObjectVal(map[string]cty.Value{"stack_name": name, "deployment_name": deployment, "deployment_group": group})
}

var outsideStacks = stackMeta(cty.StringVal(""), cty.StringVal(""), cty.StringVal(""))

func (s *Set) surroundings(d *result.Deployment) surroundings {
	tags := unknownNamed("meta.tfe_workspace.tags")
	if supplied := rawjson.Get(s.config.Run, "workspace", "tags"); rawjson.IsObject(supplied) {
		tags = fromJSON(supplied)
	}
	around := surroundings{outsideStacks, cty.ObjectVal(map[string]cty.Value{"tags": tags})}
	if len(d.Modules) > 0 || slices.ContainsFunc(d.Units, func(u *result.PlannedUnit) bool { return u.Component != "" }) {
		name := cty.StringVal(filepath.Base(fspath.Abs(s.config.WorkDir, d.Context.Target)))
		deployment := cty.StringVal(d.Context.Deployment)
		// A saved plan lies anywhere, and need not say whose it is.
		if strings.HasSuffix(d.Context.Target, ".json") {
			name = unknownNamed("meta.tfe_stack.stack_name")
		}
		if d.Context.Deployment == "" {
			deployment = unknownNamed("meta.tfe_stack.deployment_name")
		}
		around.stack = stackMeta(name, deployment, unknownNamed("meta.tfe_stack.deployment_group"))
	}
	return around
}

// meta builds the object when it is first read.
func (s surroundings) meta(own func() map[string]cty.Value) func() cty.Value {
	return sync.OnceValue(func() cty.Value {
		fields := own()
		fields["tfe_stack"], fields["tfe_workspace"] = s.stack, s.workspace
		return cty.ObjectVal(fields)
	})
}

func addressValue(name, text string) cty.Value {
	if strings.Contains(text, "[*]") {
		return unknownNamed("the key in " + name)
	}
	return cty.StringVal(text)
}

func textOrAbsent(text string) cty.Value {
	if text == "" {
		return cty.StringVal("").Mark(absent{})
	}
	return cty.StringVal(text)
}

func resourceMeta(resourceType, providerType, module string, operation result.Action) map[string]cty.Value {
	prefix, _, _ := strings.Cut(resourceType, "_")
	return map[string]cty.Value{
		"type": cty.StringVal(resourceType), "provider_type": cty.StringVal(cmp.Or(providerType, prefix)),
		"operation": cty.StringVal(string(operation)), "module_path": addressValue("meta.module_path", cmp.Or(module, ".")),
	}
}

func (s surroundings) resource(u *unit, r *result.Resource, operation result.Action) *subject {
	sub := &subject{resource: r, meta: s.meta(func() map[string]cty.Value {
		return resourceMeta(r.Type, cmp.Or(r.Provider, &result.Provider{}).Type, r.Module, operation)
	})}
	if operation == result.Update || operation == result.Delete {
		sub.prior = u.before(r)
	}
	if operation == result.Delete {
		sub.attrs = nullThroughout(sub.prior)
	} else {
		sub.attrs = u.after(r)
	}
	return sub
}

// nullThroughout has the attributes of another object, and any other, as nulls.
func nullThroughout(like *object) *object {
	attributes := map[string]cty.Value{}
	if whole, _ := like.value(withNulls).Unmark(); whole.Type().IsObjectType() {
		for name := range whole.Type().AttributeTypes() {
			attributes[name] = null
		}
	}
	return &object{whole: [2]cty.Value{cty.ObjectVal(attributes), cty.EmptyObjectVal}, unlisted: null}
}

func providerMeta(p *result.Provider) map[string]cty.Value {
	path, _ := address.Parse(p.Address)
	name, namespace, version := p.Type, "", textOrAbsent(p.Version)
	if len(path) > 0 {
		name = cmp.Or(path.Last().Type, name)
	}
	if parts := strings.Split(p.Source, "/"); len(parts) > 1 {
		namespace = parts[len(parts)-2]
	}
	if p.VersionUnknown {
		version = unknownNamed("the version")
	}
	return map[string]cty.Value{
		"name": cty.StringVal(name), "type": cty.StringVal(p.Type), "alias": textOrAbsent(p.Alias),
		"namespace": cty.StringVal(namespace), "source": cty.StringVal(p.Source), "version": version,
	}
}

func (s surroundings) provider(p *result.Provider, schemas []result.Schema) *subject {
	attrs := &object{
		owner: &owner{address: p.Address, context: p.Context, tracer: p.Tracer}, unlisted: null,
		root: part{value: p.Config, unknown: p.Unknown, sensitive: p.Sensitive},
	}
	if i := slices.IndexFunc(schemas, func(s result.Schema) bool { return s.ProviderType() == p.Type }); i >= 0 {
		attrs.root.planned, attrs.unlisted = unset(schemas[i].ConfigShape(), p.Config), cty.NilVal
	}
	return &subject{attrs: attrs, meta: s.meta(func() map[string]cty.Value { return providerMeta(p) })}
}

// unset writes what a plan would for a provider's configuration, if all that it sets were null.
func unset(shape result.Shape, config []byte) []byte {
	fields := rawjson.Object{}
	for name, inner := range shape {
		switch value := rawjson.Get(config, name); {
		case inner == nil:
			fields[name] = []byte("null")
		case rawjson.IsObject(value):
			fields[name] = unset(inner, value)
		default:
			var blocks [][]byte
			for _, block := range rawjson.Elements(value) {
				blocks = append(blocks, unset(inner, block))
			}
			if fields[name] = rawjson.Array(blocks); len(blocks) == 0 {
				fields[name] = []byte("[]")
			}
		}
	}
	return fields.Join()
}

func moduleMeta(m *result.Module) map[string]cty.Value {
	return map[string]cty.Value{"address": addressValue("meta.address", m.Address), "source": cty.StringVal(m.Source), "version": textOrAbsent(m.Version)}
}

// module has unknown attrs: whether HCP Terraform gives it any is unconfirmed.
func (s surroundings) module(m *result.Module) *subject {
	return &subject{attrs: given(unknownNamed("the arguments of the module")), meta: s.meta(func() map[string]cty.Value { return moduleMeta(m) })}
}

// fitsSource matches a source in the public registry with its host and without.
func (p *Policy) fitsSource(source string) bool {
	short := strings.TrimPrefix(source, registryHost)
	path, _, _ := strings.Cut(short, "//")
	parts := strings.Split(path, "/")
	return p.fits(source) || len(parts) == 3 && !strings.ContainsAny(parts[0], ".:") && (p.fits(short) || p.fits(registryHost+short))
}
