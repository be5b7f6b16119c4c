package stack

import (
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/eval"
	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// ProviderInstance is a provider block, evaluated for one key.
type ProviderInstance struct {
	// Subject is judged unless the provider is the built-in one.
	Subject *result.Provider
	Config  *values.Body
	// Waits says why the units that use the instance are deferred, and is empty if they are not.
	Waits string
	// lacksCredentials is set when nothing else is unknown. The stand-in then plans all that there is to plan.
	lacksCredentials bool
}

// A reference to a provider instance is a value, so that it can pass through locals and conditions.
var providerType = cty.Capsule("provider configuration", reflect.TypeFor[ProviderInstance]())

func (s *scope) provider(p *provider) resolved {
	from := s.needs(bodyTraversals(p.body))
	if from.pending {
		return resolved{origin: from}
	}
	e := s.expand(p.forEach, p.Range)
	if from = from.and(e.origin); !from.usable() {
		return resolved{origin: from}
	}
	var each []cty.Value
	for _, i := range e.instances {
		configured, diags := s.configure(p, i.key, e.inside(s.frame, i), from)
		s.diags = s.diags.Extend(diags)
		from.failed = from.failed || diags.HasErrors()
		if configured.Subject.Source != config.BuiltinProvider && !diags.HasErrors() {
			s.Providers = append(s.Providers, configured.Subject)
		}
		each = append(each, cty.CapsuleVal(providerType, configured))
	}
	return resolved{origin: from, value: e.gather(each)}
}

func (s *scope) providerSource(local string) string {
	if required := s.required[local]; required != nil {
		return required.Source
	}
	return config.BuiltinProvider
}

func (s *scope) configure(p *provider, key address.Key, frame *eval.Frame, from origin) (*ProviderInstance, hcl.Diagnostics) {
	source := s.providerSource(p.Labels[0])
	at := append(slices.Clip(s.address), address.Step{Kind: address.Provider, Type: p.Labels[0], Name: p.Labels[1], Key: key})
	subject := s.providerSubject(at.String(), source, p.body)
	subject.Alias, subject.KeyUnknown = p.Labels[1], key.IsUnknown()
	subject.Key, _ = key.Name()
	subject.Tracer = s.tracing.Tracer(frame, p.body)
	body, diags := frame.Body(p.body, s.options.Providers[source].Config)
	body.Describe(subject, s.options.Secrets)
	configured := &ProviderInstance{Subject: subject, Config: body}
	switch known := body.Value().IsWhollyKnown(); {
	case subject.KeyUnknown || !known && !onlyCredentials(subject.Unknown):
		configured.Waits = subject.Address + " " + from.cause()
	case !known:
		configured.lacksCredentials = true
	}
	return configured, diags
}

func (s *scope) providerSubject(at, source string, locator result.Locator) *result.Provider {
	return &result.Provider{
		Address: at, Type: config.ProviderType(source), Source: source, Version: s.options.Providers[source].Version,
		Config: result.Object("{}"), Unknown: []result.Path{{}}, Literal: []result.Path{}, Context: s.options.Context, At: locator,
	}
}

// assign evaluates a block's providers argument, and fills its module's slots.
func (s *scope) assign(u *Unit, block *call, frame *eval.Frame) bool {
	before := len(s.diags)
	for _, key := range names(block.providers) {
		expr := block.providers[key]
		name, alias, _ := strings.Cut(key, ".")
		slot := Slot{Name: name, Alias: alias, Source: u.Module.ProviderSource(name)}
		needed := slices.IndexFunc(block.slots, func(s Slot) bool { return s.String() == key })
		if needed >= 0 {
			slot = block.slots[needed]
		}
		chosen := s.choose(expr, slot.Source, frame)
		switch {
		case chosen == nil:
		case needed < 0:
			u.Surplus = append(u.Surplus, Assignment{Slot{Name: name, Alias: alias, Source: chosen.Subject.Source}, chosen})
		case chosen.Subject.Source != slot.Source:
			s.errorf(expr.Range(), "Wrong provider for the slot", "The module's %q is %s, but %s is %s. Correct required_providers in the module or the stack.",
				key, slot.Source, chosen.Subject.Address, chosen.Subject.Source)
		default:
			u.Providers = append(u.Providers, Assignment{slot, chosen})
		}
	}
	for _, slot := range block.slots {
		if block.providers[slot.String()] == nil {
			s.errorf(block.Range, "Missing provider", "The module needs %s (%s), and components inherit none. Add %s = provider.%s.NAME to this block's providers.",
				slot, slot.Source, slot, slot.Name)
		}
	}
	return !s.diags[before:].HasErrors()
}

// choose evaluates one entry of a providers argument. It is nil after an error.
func (s *scope) choose(expr hcl.Expression, source string, frame *eval.Frame) *ProviderInstance {
	v, ok := s.compute(expr, frame)
	v, _ = v.Unmark()
	switch {
	case !ok:
		return nil
	case !v.IsKnown():
		return s.unchosen(expr, source, frame)
	case v.IsNull() || !v.Type().Equals(providerType):
		s.errorf(expr.Range(), "Not a provider instance", "Give one instance, such as provider.aws.main, or provider.aws.zone[each.key] for a provider with for_each.")
		return nil
	}
	chosen, _ := v.EncapsulatedValue().(*ProviderInstance)
	return chosen
}

// unchosen stands for an instance whose key is not known. It has the parts
// that all instances share, if the expression can only mean one block.
func (s *scope) unchosen(expr hcl.Expression, source string, frame *eval.Frame) *ProviderInstance {
	from := s.needs(expr.Variables())
	if steps, ok := config.ParseSteps(expr); ok && len(steps) == 3 && steps[0].Name == "provider" {
		p := s.providers[steps[1].Name+"."+steps[2].Name]
		chosen := func() *eval.Flow { return frame.Unexpanded(steps[2].Key, s.frame.Unexpanded(p.forEach, nil)) }
		if steps[2].Key == nil || p.forEach == nil {
			chosen = func() *eval.Flow { return nil }
		}
		inside := s.frame.Each(cty.UnknownVal(cty.String).RefineNotNull(), cty.DynamicVal, s.frame.Place(p.forEach), chosen)
		configured, _ := s.configure(p, address.UnknownKey(), inside, from) // the block reports its own errors
		return configured
	}
	subject := s.providerSubject("provider."+config.ProviderType(source)+"[*]", source, hclfile.Position(expr.Range()))
	subject.KeyUnknown = true
	return &ProviderInstance{Subject: subject, Waits: "the choice of its " + subject.Type + " provider " + from.cause()}
}
