# METADATA
# title: GKE pods cannot read their node's credentials
# description: >-
#   With the node's own metadata server any pod gets the node's service account and the kubelet's key. The kubelet's
#   read-only port shows every pod's settings with no sign-in, which is a warning.
# custom:
#   level: overridable
#   severity: high
#   aliases:
#     [CKV_GCP_67, CKV_GCP_69, GCP-0048, AVD-GCP-0048, google-gke-metadata-endpoints-disabled, GCP-0057, AVD-GCP-0057,
#     google-gke-node-metadata-security]
#   fix: Set `mode = "GKE_METADATA"` in `workload_metadata_config`, and leave the legacy endpoints off.
package stackgate.resource.google_gke_nodes_protected

import data.stackgate.lib.builtin.arguments

deny contains {
	"msg": "Pods can read the node's credentials. Set mode = \"GKE_METADATA\" in workload_metadata_config.",
	"attribute": "node_config.workload_metadata_config",
} if {
	input.type in {"google_container_cluster", "google_container_node_pool"}
	some nodes in configs
	exposed(nodes.workload_metadata_config[0])
}

deny contains {
	"msg": "The legacy metadata endpoints are on. Set disable-legacy-endpoints to \"true\".",
	"attribute": "node_config.metadata",
} if {
	input.type in {"google_container_cluster", "google_container_node_pool"}
	some nodes in configs
	arguments.off(nodes.metadata["disable-legacy-endpoints"])
}

warn contains {
	"msg": "The kubelet's read-only port is open. Set insecure_kubelet_readonly_port_enabled = \"FALSE\".",
	"attribute": "node_config.kubelet_config",
} if {
	input.type in {"google_container_cluster", "google_container_node_pool"}
	some nodes in configs
	nodes.kubelet_config[0].insecure_kubelet_readonly_port_enabled == "TRUE"
}

configs := array.concat(
	[nodes | not input.after.remove_default_node_pool; some nodes in input.after.node_config],
	[pool.node_config[0] | some pool in input.after.node_pool],
)

exposed(metadata) if metadata.mode == "GCE_METADATA"

exposed(metadata) if metadata.node_metadata == "EXPOSE"
