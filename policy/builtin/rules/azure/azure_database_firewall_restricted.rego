# METADATA
# title: Database firewalls do not admit the internet
# description: >-
#   A database or cache that the internet can reach is one weak password away from a breach. The range 0.0.0.0 to
#   0.0.0.0 admits every Azure customer's services, which is a warning.
# custom:
#   severity: critical
#   aliases:
#     [CKV_AZURE_11, CKV2_AZURE_6, CKV2_AZURE_26, CKV2_AZURE_34, AZU-0029, AVD-AZU-0029,
#     azure-database-no-public-firewall-access]
#   fix: List the clients' addresses, or use a private endpoint.
package stackgate.resource.azure_database_firewall_restricted

import data.stackgate.lib.builtin.addresses

deny contains {"msg": "The rule admits every address. List the clients' addresses.", "attribute": last} if {
	[first, last] := firewalls[input.type]
	addresses.internet_between(input.after[first], input.after[last])
}

deny contains {
	"msg": "The filter admits the internet. List the clients' addresses.",
	"attribute": "ip_range_filter",
} if {
	input.type == "azurerm_cosmosdb_account"
	addresses.internet(cosmos_ranges)
}

warn contains {"msg": "The rule admits every Azure customer. List the clients' addresses.", "attribute": last} if {
	[first, last] := firewalls[input.type]
	input.after[first] == "0.0.0.0"
	input.after[last] == "0.0.0.0"
}

warn contains {
	"msg": "The filter admits every Azure customer. List the clients' addresses.",
	"attribute": "ip_range_filter",
} if {
	input.type == "azurerm_cosmosdb_account"
	"0.0.0.0" in cosmos_ranges
}

# Before version 4 of the provider, this was one string.
cosmos_ranges := split(input.after.ip_range_filter, ",") if {
	is_string(input.after.ip_range_filter)
} else := input.after.ip_range_filter

firewalls := {
	"azurerm_cosmosdb_postgresql_firewall_rule": ["start_ip_address", "end_ip_address"],
	"azurerm_mariadb_firewall_rule": ["start_ip_address", "end_ip_address"],
	"azurerm_mongo_cluster_firewall_rule": ["start_ip_address", "end_ip_address"],
	"azurerm_mssql_firewall_rule": ["start_ip_address", "end_ip_address"],
	"azurerm_mysql_firewall_rule": ["start_ip_address", "end_ip_address"],
	"azurerm_mysql_flexible_server_firewall_rule": ["start_ip_address", "end_ip_address"],
	"azurerm_postgresql_firewall_rule": ["start_ip_address", "end_ip_address"],
	"azurerm_postgresql_flexible_server_firewall_rule": ["start_ip_address", "end_ip_address"],
	"azurerm_redis_firewall_rule": ["start_ip", "end_ip"],
	"azurerm_sql_firewall_rule": ["start_ip_address", "end_ip_address"],
	"azurerm_synapse_firewall_rule": ["start_ip_address", "end_ip_address"],
}
