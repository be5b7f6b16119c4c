# METADATA
# title: GKE clusters send logs
# description: Without them there is no record of what workloads and nodes did.
# custom:
#   level: overridable
#   severity: medium
#   aliases: [CKV_GCP_1, GCP-0060, AVD-GCP-0060, google-gke-enable-stackdriver-logging]
#   fix: Set `logging_service = "logging.googleapis.com/kubernetes"`.
package stackgate.resource.google_gke_logging

deny contains {
	"msg": "Logging is off. Set logging_service = \"logging.googleapis.com/kubernetes\".",
	"attribute": "logging_service", "set": "logging.googleapis.com/kubernetes",
} if {
	input.type == "google_container_cluster"
	input.after.logging_service == "none"
}
