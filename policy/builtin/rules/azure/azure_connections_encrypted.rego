# METADATA
# title: Other Azure connections use TLS
# description: >-
#   In plain text, data and passwords can be read and changed on the network. Gateways and content networks that
#   answer HTTP are a warning. So are those that do not check their origin's certificate.
# custom:
#   level: overridable
#   severity: high
#   aliases:
#     [CKV_AZURE_28, CKV_AZURE_29, CKV_AZURE_47, CKV_AZURE_161, CKV_AZURE_197, CKV_AZURE_217, AZU-0020, AVD-AZU-0020,
#     azure-database-enable-ssl-enforcement]
#   fix: Require TLS, with the setting that the finding names.
package stackgate.resource.azure_connections_encrypted

import data.stackgate.lib.builtin.arguments

deny contains arguments.finding("Clients may connect in the clear.", at, wanted) if {
	some at, wanted in required[input.type]
	arguments.value(at) != wanted
}

deny contains {"msg": "Clients may connect in the clear. Set value = \"ON\".", "attribute": "value", "set": "ON"} if {
	input.type in {
		"azurerm_mysql_flexible_server_configuration",
		"azurerm_postgresql_flexible_server_configuration",
	}
	input.after.name == "require_secure_transport"
	arguments.off(input.after.value)
}

deny contains {"msg": "The API is served over HTTP. Allow only https.", "attribute": "protocols"} if {
	input.type == "azurerm_api_management_api"
	some protocol in ["http", "ws"]
	protocol in input.after.protocols
}

deny contains {"msg": "WinRM listens on plain HTTP. Set protocol = \"Https\".", "attribute": "winrm_listener"} if {
	input.type in {"azurerm_windows_virtual_machine", "azurerm_windows_virtual_machine_scale_set"}
	some listener in input.after.winrm_listener
	listener.protocol == "Http"
}

deny contains {
	"msg": "WinRM listens on plain HTTP. Set protocol = \"HTTPS\".",
	"attribute": "os_profile_windows_config",
} if {
	input.type in {"azurerm_virtual_machine", "azurerm_virtual_machine_scale_set"}
	some listener in input.after.os_profile_windows_config[0].winrm
	upper(listener.protocol) == "HTTP"
}

deny contains {"msg": "The tunnel does not encrypt. Use GCMAES256.", "attribute": argument} if {
	argument := tunnels[input.type]
	arguments.is(argument, "None")
}

deny contains {
	"msg": "The cluster is managed over HTTP, with no sign-in. Give it a certificate and an https endpoint.",
	"attribute": "management_endpoint",
} if {
	input.type == "azurerm_service_fabric_cluster"
	startswith(input.after.management_endpoint, "http://")
}

warn contains arguments.finding("The server's certificate is not checked.", at, wanted) if {
	some at, wanted in checks[input.type]
	arguments.value(at) != wanted
}

warn contains arguments.finding("Traffic may cross the network in the clear.", at, wanted) if {
	some at, wanted in advised[input.type]
	arguments.value(at) != wanted
}

warn contains {
	"msg": "The origin is reached over HTTP. Set forwarding_protocol = \"HttpsOnly\".",
	"attribute": "forwarding_protocol",
	"set": "HttpsOnly",
} if {
	input.type == "azurerm_cdn_frontdoor_route"
	input.after.forwarding_protocol == "HttpOnly"
}

warn contains {"msg": "A listener serves plain HTTP. Redirect it to HTTPS.", "attribute": "http_listener"} if {
	input.type == "azurerm_application_gateway"
	some listener in input.after.http_listener
	listener.protocol == "Http"
	some rule in input.after.request_routing_rule
	rule.http_listener_name == listener.name
	object.get(rule, "redirect_configuration_name", "") == ""
}

required := {
	"azurerm_container_app": {"ingress.allow_insecure_connections": false},
	"azurerm_data_factory_linked_service_sftp": {"skip_host_key_validation": false},
	"azurerm_function_app_flex_consumption": {"auth_settings_v2.require_https": true},
	"azurerm_linux_function_app": {"auth_settings_v2.require_https": true},
	"azurerm_linux_function_app_slot": {"auth_settings_v2.require_https": true},
	"azurerm_linux_web_app": {"auth_settings_v2.require_https": true},
	"azurerm_linux_web_app_slot": {"auth_settings_v2.require_https": true},
	"azurerm_mariadb_server": {"ssl_enforcement_enabled": true},
	"azurerm_mysql_server": {"ssl_enforcement_enabled": true},
	"azurerm_postgresql_server": {"ssl_enforcement_enabled": true},
	"azurerm_windows_function_app": {"auth_settings_v2.require_https": true},
	"azurerm_windows_function_app_slot": {"auth_settings_v2.require_https": true},
	"azurerm_windows_web_app": {"auth_settings_v2.require_https": true},
	"azurerm_windows_web_app_slot": {"auth_settings_v2.require_https": true},
}

tunnels := {
	"azurerm_virtual_network_gateway": "vpn_client_configuration.ipsec_policy.ipsec_encryption",
	"azurerm_virtual_network_gateway_connection": "ipsec_policy.ipsec_encryption",
	"azurerm_vpn_server_configuration": "ipsec_policy.ipsec_encryption",
}

checks := {
	"azurerm_api_management_backend": {"tls.validate_certificate_chain": true, "tls.validate_certificate_name": true},
	"azurerm_cdn_frontdoor_origin": {"certificate_name_check_enabled": true},
	"azurerm_frontdoor": {"backend_pool_settings.enforce_backend_pools_certificate_name_check": true},
}

advised := {
	"azurerm_cdn_endpoint": {"is_http_allowed": false},
	"azurerm_cdn_frontdoor_route": {"https_redirect_enabled": true},
	"azurerm_spring_cloud_api_portal": {"https_only_enabled": true},
	"azurerm_spring_cloud_app": {"https_only": true},
	"azurerm_spring_cloud_gateway": {"https_only": true},
}
