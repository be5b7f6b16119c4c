# METADATA
# title: Azure services ask who is calling
# description: Whoever can reach such a service can use it.
# custom:
#   level: overridable
#   severity: high
#   fix: Turn on authentication. Waive this for an endpoint that is meant for the public.
package stackgate.resource.azure_sign_in_required

import data.stackgate.lib.builtin.arguments

deny contains arguments.finding("No sign-in is needed.", at, wanted) if {
	some at, wanted in switches[input.type]
	arguments.value(at) != wanted
}

warn contains {"msg": "Anyone can call this function. Set authLevel to \"function\".", "attribute": "config_json"} if {
	input.type == "azurerm_function_app_function"
	json.is_valid(input.after.config_json)
	some binding in json.unmarshal(input.after.config_json).bindings
	lower(binding.authLevel) == "anonymous"
}

switches := {
	"azurerm_redis_cache": {
		"redis_configuration.authentication_enabled": true,
		"redis_configuration.enable_authentication": true,
	},
	"azurerm_web_pubsub_hub": {"anonymous_connections_enabled": false},
}
