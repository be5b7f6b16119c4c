# METADATA
# title: Network rules of Azure services keep the internet out
# description: >-
#   A list of allowed addresses that covers the internet only looks like a firewall. A key vault, storage account or
#   Cosmos DB account that admits every network is a warning, since it still asks for credentials.
# custom:
#   level: overridable
#   severity: high
#   aliases:
#     [CKV_AZURE_35, CKV_AZURE_99, CKV_AZURE_109, CKV_AZURE_210, AZU-0012, AVD-AZU-0012,
#     azure-storage-default-action-deny, AZU-0013, AVD-AZU-0013, azure-keyvault-specify-network-acl]
#   fix: List the clients' addresses and set `default_action = "Deny"`, or use a private endpoint.
package stackgate.resource.azure_network_rules_restrict

import data.stackgate.lib.builtin.addresses
import data.stackgate.lib.builtin.arguments

deny contains {
	"msg": "The allowed addresses cover the internet. List the clients' addresses.",
	"attribute": argument,
} if {
	argument := lists[input.type]
	addresses.internet(arguments.value(argument))
}

deny contains {"msg": "The allowed addresses cover the internet. List the clients' addresses.", "attribute": block} if {
	[block, name] := blocks[input.type]
	addresses.internet([rule[name] | some rule in arguments.value(block); not rule.action == "Reject"])
}

warn contains arguments.finding("Every network is admitted.", at, wanted) if {
	some at, wanted in defaults[input.type]
	arguments.is(at, "Allow")
	not private
}

warn contains {
	"msg": "Every network is admitted. Add network_acls with default_action = \"Deny\".",
	"attribute": "network_acls",
} if {
	input.type == "azurerm_key_vault"
	not input.after.network_acls[0]
	not private
}

warn contains {
	"msg": "Every network is admitted. Set ip_range_filter, or public_network_access_enabled = false.",
	"attribute": "public_network_access_enabled",
} if {
	input.type == "azurerm_cosmosdb_account"
	not private
	not input.after.is_virtual_network_filter_enabled
	count(object.get(input.after, "ip_range_filter", [])) == 0
}

private if input.after.public_network_access_enabled == false

lists := {
	"azurerm_ai_services": "network_acls.ip_rules",
	"azurerm_cognitive_account": "network_acls.ip_rules",
	"azurerm_key_vault": "network_acls.ip_rules",
	"azurerm_kusto_cluster": "allowed_ip_ranges",
	"azurerm_oracle_autonomous_database": "allowed_ips",
	"azurerm_search_service": "allowed_ips",
	"azurerm_servicebus_namespace": "network_rule_set.ip_rules",
	"azurerm_storage_account": "network_rules.ip_rules",
	"azurerm_storage_account_network_rules": "ip_rules",
}

blocks := {
	"azurerm_batch_account": ["network_profile.account_access.ip_rule", "ip_range"],
	"azurerm_container_registry": ["network_rule_set.ip_rule", "ip_range"],
	"azurerm_eventgrid_domain": ["inbound_ip_rule", "ip_mask"],
	"azurerm_eventgrid_namespace": ["inbound_ip_rule", "ip_mask"],
	"azurerm_eventgrid_partner_namespace": ["inbound_ip_rule", "ip_mask"],
	"azurerm_eventgrid_topic": ["inbound_ip_rule", "ip_mask"],
	"azurerm_eventhub_namespace": ["network_rulesets.ip_rule", "ip_mask"],
	"azurerm_iotcentral_application_network_rule_set": ["ip_rule", "ip_mask"],
	"azurerm_iothub": ["network_rule_set.ip_rule", "ip_mask"],
	"azurerm_iothub_dps": ["ip_filter_rule", "ip_mask"],
}

defaults := {
	"azurerm_key_vault": {"network_acls.default_action": "Deny"},
	"azurerm_key_vault_managed_hardware_security_module": {"network_acls.default_action": "Deny"},
	"azurerm_storage_account": {"network_rules.default_action": "Deny"},
	"azurerm_storage_account_network_rules": {"default_action": "Deny"},
}
