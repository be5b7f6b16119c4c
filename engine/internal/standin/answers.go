package standin

import (
	"context"
	"encoding/json"
	"fmt"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/defaults"
	"github.com/stackgate/stackgate/engine/internal/plugin"
	"github.com/stackgate/stackgate/engine/internal/providers"
)

// unread is the private data of an object whose real values the stand-in does
// not have. Such an object is never planned as unchanged.
const unread = "stackgate: unread"

// assumedPrefix starts the private data of an unchanged object. Arguments.Assumed follows, as JSON.
const assumedPrefix = "stackgate: assumed "

// noDefaultsPrefix starts the private data of an object that was planned without defaults. The reason follows.
const noDefaultsPrefix = "stackgate: no defaults "

// standIn answers from a provider's schema. It is the same for every instance,
// since it never looks at the provider's configuration.
type standIn struct {
	schema *providers.Schema
	// functions runs provider functions, which are pure and need no configuration.
	functions *relay
	defaults  *defaults.Provider
	reads     map[string]reads
}

func (s *standIn) connect() instance { return s }

func (s *standIn) call(ctx context.Context, method plugin.Method, request plugin.Message) (plugin.Message, error) {
	switch method {
	case plugin.ValidateProviderConfig, plugin.ValidateResourceConfig, plugin.ValidateDataResourceConfig,
		plugin.ValidateEphemeralConfig, plugin.ValidateActionConfig, plugin.ConfigureProvider,
		plugin.RenewEphemeralResource, plugin.CloseEphemeralResource, plugin.PlanAction:
		return nil, nil
	case plugin.CallFunction:
		return s.functions.unconfigured(ctx, method, request)
	case plugin.UpgradeResourceState:
		return s.upgrade(request)
	case plugin.UpgradeResourceIdentity:
		return s.upgradeIdentity(request)
	case plugin.ReadResource:
		return read(request), nil
	case plugin.MoveResourceState:
		return s.move(request)
	case plugin.ImportResourceState:
		return s.importResource(request)
	case plugin.PlanResourceChange:
		return s.plan(ctx, request)
	case plugin.OpenEphemeralResource:
		return s.open(request)
	case plugin.ReadDataSource:
		return nil, refusal{"Data source cannot be read", fmt.Sprintf(
			"Only the real provider can read %s, and this unit is planned without it. "+
				"Plan with credentials and without --preview.", request.Text(typeName))}
	default:
		return nil, fmt.Errorf("only the real %s provider can answer %s", s.schema.ProviderType(), method)
	}
}

func (s *standIn) resource(name string) (*tfjson.Schema, cty.Type, error) {
	schema := s.schema.Resource(name)
	if schema == nil {
		return nil, cty.NilType, fmt.Errorf("the %s provider has no resource type %q", s.schema.ProviderType(), name)
	}
	return schema, s.schema.Type(schema.Block), nil
}

// read takes the state to be true.
func read(request plugin.Message) plugin.Message {
	const currentState, currentPrivate, currentIdentity = 2, 3, 6
	const newState, newPrivate, newIdentity = 1, 3, 5
	return plugin.Message{}.With(newState, request.Get(currentState)).
		With(newPrivate, request.Get(currentPrivate)).With(newIdentity, request.Get(currentIdentity))
}

// plan leaves an object as it is if its configuration matches it. Any other is
// planned as a new one would be, because the change may be a replacement.
func (s *standIn) plan(ctx context.Context, request plugin.Message) (plugin.Message, error) {
	schema, ty, err := s.resource(request.Text(typeName))
	if err != nil {
		return nil, err
	}
	config, err := request.Value(planConfig, ty)
	if err != nil {
		return nil, err
	}
	prior, err := request.Value(planPriorState, ty)
	if err != nil {
		return nil, err
	}
	// The flag lets a plan have values that the configuration leaves out.
	response := plugin.Message{}.With(plannedIdentity, request.Get(planPriorIdentity)).WithBool(plannedLegacy, true)
	if config.IsNull() {
		return response.WithValue(plannedState, config, ty)
	}
	filled, noDefaults := s.defaults.Fill(ctx, request.Text(typeName), config, !prior.IsNull())
	legacy := usesLegacySDK(schema.Block)
	if !prior.IsNull() && request.Text(planPriorPrivate) != unread {
		// A default that the state lacks need not be a change, since the provider may suppress it.
		for _, wanted := range []cty.Value{filled, config} {
			if c := (comparison{legacy: legacy}); c.block(schema.Block, wanted, prior, nil) {
				assumed, err := json.Marshal(c.assumed)
				return response.With(plannedState, request.Get(planPriorState)).WithText(plannedPrivate, assumedPrefix+string(assumed)), err
			}
		}
	}
	var read reads
	if legacy {
		read = s.readsOf(request)
	}
	if noDefaults != nil {
		response = response.WithText(plannedPrivate, noDefaultsPrefix+noDefaults.Error())
	}
	return response.WithValue(plannedState, planBlock(schema.Block, filled, read), ty)
}

// open gives unknowns. OpenTofu refuses them, so there the block must be put off with depends_on.
func (s *standIn) open(request plugin.Message) (plugin.Message, error) {
	const configField, result = 2, 3
	schema := s.schema.Ephemeral(request.Text(typeName))
	if schema == nil {
		return nil, fmt.Errorf("the %s provider has no ephemeral resource %q", s.schema.ProviderType(), request.Text(typeName))
	}
	ty := s.schema.Type(schema.Block)
	config, err := request.Value(configField, ty)
	if err != nil {
		return nil, err
	}
	return plugin.Message{}.WithValue(result, planBlock(schema.Block, config, nil), ty)
}
