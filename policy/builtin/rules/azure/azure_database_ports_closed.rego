# METADATA
# title: Network security groups keep databases from the internet
# description: A database or cache that the internet can reach is one weak password away from a breach.
# custom:
#   severity: critical
#   aliases:
#     [AZU-0047, AVD-AZU-0047, azure-network-no-public-ingress, AZU-0074, AVD-AZU-0074,
#     azure-network-sensitive-port-is-exposed-to-entire-network]
#   fix: Allow only the clients' address range.
package stackgate.resource.azure_database_ports_closed

import data.stackgate.lib.builtin.ingress
import data.stackgate.lib.builtin.ports

deny contains {
	"msg": "A database port is open to the internet. Allow only the clients' address range.",
	"attribute": attribute,
} if {
	input.type in ingress.azure_types
	some attribute in ingress.azure_exposes(ports.database)
}
