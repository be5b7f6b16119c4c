# METADATA
# title: Azure services ask who is calling
# description: Whoever can reach such a service can use it. Apps and APIs, whose own code may check, are a warning.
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

warn contains {
	"msg": "Sign-in is set up, but callers may skip it. Redirect or refuse those who have not signed in.",
	"attribute": "auth_settings",
} if {
	input.type in {
		"azurerm_app_service",
		"azurerm_app_service_slot",
		"azurerm_function_app",
		"azurerm_function_app_flex_consumption",
		"azurerm_function_app_slot",
		"azurerm_linux_function_app",
		"azurerm_linux_function_app_slot",
		"azurerm_linux_web_app",
		"azurerm_linux_web_app_slot",
		"azurerm_windows_function_app",
		"azurerm_windows_function_app_slot",
		"azurerm_windows_web_app",
		"azurerm_windows_web_app_slot",
	}
	optional
}

warn contains {
	"msg": "The API needs no key. Set subscription_required = true, unless a policy checks tokens.",
	"attribute": "subscription_required",
} if {
	input.type in {"azurerm_api_management_api", "azurerm_api_management_product"}
	input.after.subscription_required == false
}

switches := {
	"azurerm_redis_cache": {
		"redis_configuration.authentication_enabled": true,
		"redis_configuration.enable_authentication": true,
	},
	"azurerm_relay_hybrid_connection": {"requires_client_authorization": true},
	"azurerm_web_pubsub_hub": {"anonymous_connections_enabled": false},
}

optional if {
	input.after.auth_settings[0].enabled
	input.after.auth_settings[0].unauthenticated_client_action == "AllowAnonymous"
}

optional if {
	input.after.auth_settings_v2[0].auth_enabled
	input.after.auth_settings_v2[0].unauthenticated_action == "AllowAnonymous"
}
