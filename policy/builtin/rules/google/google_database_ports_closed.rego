# METADATA
# title: Firewall rules keep databases from the internet
# description: A database or cache that the internet can reach is one weak password away from a breach.
# custom:
#   severity: critical
#   aliases:
#     [CKV_GCP_88, GCP-0027, AVD-GCP-0027, google-compute-no-public-ingress, GCP-0072, AVD-GCP-0072,
#     google-compute-disable-allow-all-ports]
#   fix: Allow only the clients' tags, service accounts or address range.
package stackgate.resource.google_database_ports_closed

import data.stackgate.lib.builtin.ingress
import data.stackgate.lib.builtin.ports

deny contains {
	"msg": "A database port is open to the internet. Allow only the clients' address range.",
	"attribute": attribute,
} if {
	input.type in ingress.google_types
	some attribute in ingress.google_exposes(ports.database)
}
