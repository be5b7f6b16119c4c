# METADATA
# title: Network security groups keep databases from the internet
# description: >-
#   A database or cache that the internet can reach is one weak password away from a breach. A public load balancer
#   that forwards such a port is a warning, since a security group must admit it too; a Basic one needs none. So is an
#   NFS export to every client, which only private networks reach.
# custom:
#   severity: critical
#   aliases:
#     [AZU-0047, AVD-AZU-0047, azure-network-no-public-ingress, AZU-0074, AVD-AZU-0074,
#     azure-network-sensitive-port-is-exposed-to-entire-network]
#   fix: Allow only the clients' address range.
package stackgate.resource.azure_database_ports_closed

import data.stackgate.lib.builtin.addresses
import data.stackgate.lib.builtin.ingress
import data.stackgate.lib.builtin.ports

deny contains {
	"msg": "A database port is open to the internet. Allow only the clients' address range.",
	"attribute": attribute,
} if {
	input.type in ingress.azure_types
	some attribute in ingress.azure_exposes(ports.database)
}

warn contains {
	"msg": "A public address forwards a database port. Move that rule to a private frontend.",
	"attribute": "frontend_ip_configuration",
} if {
	input.type == "azurerm_lb"
	not input.after.sku == "Basic"
	ingress.azure_balances(ports.database)
}

warn contains {
	"msg": "Any client on the network may mount the volume. List the clients' address ranges.",
	"attribute": "export_policy_rule",
} if {
	input.type == "azurerm_netapp_volume"
	some rule in input.after.export_policy_rule
	addresses.internet(rule.allowed_clients)
}

warn contains {
	"msg": "Any client on the network may mount a volume. List the clients' address ranges.",
	"attribute": "volume",
} if {
	input.type in {"azurerm_netapp_volume_group_oracle", "azurerm_netapp_volume_group_sap_hana"}
	some volume in input.after.volume
	some rule in volume.export_policy_rule
	addresses.internet(split(replace(rule.allowed_clients, " ", ""), ","))
}
