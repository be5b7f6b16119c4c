package defaults

import (
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/stackgate/stackgate/engine/internal/plugin"
)

// Dummy settings hold one of these, by which an answer that repeats them is found out.
const (
	dummyName = "stackgate-dummy"
	dummyID   = "00000000-5747-4a7e-8000-000000000000"
)

// dummyRegion is a real one, since aws takes its partition from it.
const dummyRegion = "us-east-1"

// profile says how to run a provider so that it plans without its cloud.
type profile struct {
	// settings are given where the provider's version has them. With none it is never configured, and so has no client.
	settings map[string]string
	env      []string
	// azureCLI puts a stub of that program on its PATH.
	azureCLI bool
	// withheld gives what to ask with, in place of an argument that the dummy settings could not serve.
	withheld func(name string, text cty.Value) cty.Value
}

var google = &profile{settings: map[string]string{
	"project": dummyName, "region": dummyName + "1", "zone": dummyName + "1-a", "access_token": dummyName,
}}

// profiles lists the providers that are asked. Any other might dial what its arguments name, past a proxy.
var profiles = map[string]*profile{
	"hashicorp/aws": {
		settings: map[string]string{
			"region": dummyRegion, "access_key": dummyName, "secret_key": dummyName, "max_retries": "1",
			"skip_credentials_validation": "true", "skip_requesting_account_id": "true", "skip_metadata_api_check": "true",
			"skip_region_validation": "true", "skip_get_ec2_platforms": "true",
		},
		env: []string{"AWS_EC2_METADATA_DISABLED=true"},
		// A region of another partition than the dummy's would be refused.
		withheld: func(name string, text cty.Value) cty.Value {
			if name == "region" {
				return cty.StringVal(dummyRegion)
			}
			return text
		},
	},
	"hashicorp/azurerm": {
		settings: map[string]string{"use_cli": "true", "subscription_id": dummyID, "resource_provider_registrations": "none", "skip_provider_registration": "true"},
		env:      []string{"ARM_PROVIDER_ENHANCED_VALIDATION=false"},
		azureCLI: true,
		// Some types look up the resource that an ID names, and retry for minutes.
		withheld: func(_ string, text cty.Value) cty.Value {
			if strings.HasPrefix(text.AsString(), "/subscriptions/") {
				return cty.UnknownVal(cty.String)
			}
			return text
		},
	},
	"hashicorp/google": google, "hashicorp/google-beta": google,
	"hashicorp/kubernetes": {},
	"hashicorp/archive":    {}, "hashicorp/cloudinit": {}, "hashicorp/local": {}, "hashicorp/null": {},
	"hashicorp/random": {}, "hashicorp/time": {}, "hashicorp/tls": {},
}

func (p *profile) withhold(config cty.Value) cty.Value {
	if p.withheld == nil {
		return config
	}
	values := config.AsValueMap()
	for name, v := range values {
		if v.Type() == cty.String && v.IsKnown() && !v.IsNull() {
			values[name] = p.withheld(name, v)
		}
	}
	return cty.ObjectVal(values)
}

// configuration is a ConfigureProvider request.
func (p *profile) configuration(schema Schema) (plugin.Message, error) {
	const terraformVersion, config = 1, 2
	block := schema.Config()
	ty := schema.Type(block)
	values := least(block, ty).AsValueMap()
	for name, text := range p.settings {
		if newer := supersededBy[name]; ty.HasAttribute(name) && !ty.HasAttribute(newer) {
			values[name], _ = convert.Convert(cty.StringVal(text), ty.AttributeType(name))
		}
	}
	return plugin.Message{}.WithText(terraformVersion, "1.9.0").WithValue(config, cty.ObjectVal(values), ty)
}

// supersededBy names the settings that a provider refuses beside a newer one.
var supersededBy = map[string]string{"skip_provider_registration": "resource_provider_registrations"}

// least is a block with nothing set, and only the blocks that must be there.
func least(block *tfjson.SchemaBlock, ty cty.Type) cty.Value {
	values := map[string]cty.Value{}
	for name, part := range ty.AttributeTypes() {
		switch nested := block.NestedBlocks[name]; {
		case nested != nil && part.IsListType() && (nested.MinItems > 0 || name == "features"):
			values[name] = cty.ListVal([]cty.Value{least(nested.Block, part.ElementType())})
		case nested != nil && part.IsListType():
			values[name] = cty.ListValEmpty(part.ElementType())
		case nested != nil && part.IsSetType():
			values[name] = cty.SetValEmpty(part.ElementType())
		default:
			values[name] = cty.NullVal(part)
		}
	}
	return cty.ObjectVal(values)
}
