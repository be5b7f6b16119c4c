# METADATA
# title: GKE clusters do not use legacy authorization
# description: It grants broad permissions that role-based access control cannot take back.
# custom:
#   severity: high
#   aliases: [CKV_GCP_7, GCP-0062, AVD-GCP-0062, google-gke-use-rbac-permissions]
#   fix: Set `enable_legacy_abac = false`.
package stackgate.resource.google_gke_no_legacy_abac

deny contains {
	"msg": "Legacy authorization is on. Set enable_legacy_abac = false.",
	"attribute": "enable_legacy_abac", "set": false,
} if {
	input.type == "google_container_cluster"
	input.after.enable_legacy_abac == true
}
