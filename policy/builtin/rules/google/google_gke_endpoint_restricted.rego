# METADATA
# title: GKE API servers are not open to the internet
# description: >-
#   An API server that the whole internet can reach is exposed to every leaked credential and every flaw in
#   Kubernetes.
# custom:
#   level: advisory
#   severity: medium
#   aliases:
#     [CKV_GCP_18, CKV_GCP_20, GCP-0053, AVD-GCP-0053, google-gke-no-public-control-plane, GCP-0061, AVD-GCP-0061,
#     google-gke-enable-master-networks]
#   fix: Add `master_authorized_networks_config` with known ranges, or use a private endpoint.
package stackgate.resource.google_gke_endpoint_restricted

import data.stackgate.lib.builtin.addresses

deny contains {
	"msg": "The API server is open to the internet. List its authorized networks.",
	"attribute": "master_authorized_networks_config",
} if {
	input.type == "google_container_cluster"
	not restricted
}

deny contains {
	"msg": "The API server is open to the internet. List its authorized networks.",
	"attribute": "config.master_authorized_networks_config",
} if {
	input.type == "google_composer_environment"
	some networks in input.after.config[0].master_authorized_networks_config
	addresses.internet([block.cidr_block | some block in networks.cidr_blocks])
}

restricted if input.after.private_cluster_config[0].enable_private_endpoint

restricted if input.after.control_plane_endpoints_config[0].ip_endpoints_config[0].enabled == false

restricted if {
	some networks in input.after.master_authorized_networks_config
	not addresses.internet([block.cidr_block | some block in networks.cidr_blocks])
}
