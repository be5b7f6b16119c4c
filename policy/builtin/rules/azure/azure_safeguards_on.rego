# METADATA
# title: The subscription's safeguards are not turned off
# description: These notice or prevent what other mistakes let through.
# custom:
#   level: advisory
#   severity: medium
#   aliases: [CKV_AZURE_19, AZU-0045, AVD-AZU-0045, azure-securitycenter-enable-standard-subscription]
#   fix: Turn it on again.
package stackgate.resource.azure_safeguards_on

import data.stackgate.lib.builtin.arguments

deny contains arguments.finding("A safeguard is off.", at, wanted) if {
	some at, wanted in safeguards[input.type]
	arguments.value(at) != wanted
}

safeguards := {
	"azurerm_application_gateway": {"waf_configuration.enabled": true},
	"azurerm_cdn_frontdoor_firewall_policy": {"enabled": true},
	"azurerm_mssql_server_security_alert_policy": {"state": "Enabled"},
	"azurerm_network_watcher_flow_log": {"enabled": true},
	"azurerm_security_center_subscription_pricing": {"tier": "Standard"},
	"azurerm_web_application_firewall_policy": {"policy_settings.enabled": true},
}
