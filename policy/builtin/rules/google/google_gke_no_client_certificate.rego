# METADATA
# title: GKE clusters issue no client certificate
# description: >-
#   That certificate cannot be revoked, and it is stored in the state. The same goes for the password that older
#   providers can set.
# custom:
#   severity: high
#   aliases: [CKV_GCP_13, CKV_GCP_19, GCP-0064, AVD-GCP-0064, google-gke-no-legacy-authentication]
#   fix: Set `issue_client_certificate = false` in `client_certificate_config`.
package stackgate.resource.google_gke_no_client_certificate

deny contains {
	"msg": "A client certificate is issued. Set issue_client_certificate = false.",
	"attribute": "master_auth[0].client_certificate_config[0].issue_client_certificate", "set": false,
} if {
	input.type == "google_container_cluster"
	input.after.master_auth[0].client_certificate_config[0].issue_client_certificate == true
}

deny contains {
	"msg": "The API server accepts a fixed password. Remove username and password.",
	"attribute": "master_auth.username",
} if {
	input.type == "google_container_cluster"
	input.after.master_auth[0].username != ""
}
