# METADATA
# title: Firewall rules keep databases from the internet
# description: >-
#   A database or cache that the internet can reach is one weak password away from a breach. An NFS export to every
#   client, which only private networks reach, is a warning.
# custom:
#   severity: critical
#   aliases:
#     [CKV_GCP_88, CKV2_GCP_12, GCP-0027, AVD-GCP-0027, google-compute-no-public-ingress, GCP-0072, AVD-GCP-0072,
#     google-compute-disable-allow-all-ports]
#   fix: Allow only the clients' tags, service accounts or address range.
package stackgate.resource.google_database_ports_closed

import data.stackgate.lib.builtin.addresses
import data.stackgate.lib.builtin.ingress
import data.stackgate.lib.builtin.ports

deny contains {
	"msg": "A database port is open to the internet. Allow only the clients' address range.",
	"attribute": attribute,
} if {
	input.type in ingress.google_types
	some attribute in ingress.google_exposes(ports.database)
}

warn contains {
	"msg": "Any client on the network may mount the share. List the clients' address ranges.",
	"attribute": "file_shares",
} if {
	input.type == "google_filestore_instance"
	some options in input.after.file_shares[0].nfs_export_options
	addresses.internet(options.ip_ranges)
}

warn contains {
	"msg": "Any client on the network may mount the volume. List the clients' address ranges.",
	"attribute": "export_policy",
} if {
	input.type == "google_netapp_volume"
	some rule in input.after.export_policy[0].rules
	addresses.internet(split(replace(rule.allowed_clients, " ", ""), ","))
}
