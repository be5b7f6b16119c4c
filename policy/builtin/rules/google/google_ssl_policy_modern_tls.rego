# METADATA
# title: SSL policies require TLS 1.2
# description: TLS 1.0 and 1.1 have known weaknesses and were withdrawn in 2021.
# custom:
#   level: advisory
#   severity: medium
#   aliases: [CKV_GCP_4, GCP-0039, AVD-GCP-0039, google-compute-use-secure-tls-policy]
#   fix: Set `min_tls_version = "TLS_1_2"`.
package stackgate.resource.google_ssl_policy_modern_tls

deny contains {
	"msg": "TLS 1.0 or 1.1 is accepted. Set min_tls_version = \"TLS_1_2\".",
	"attribute": "min_tls_version", "set": "TLS_1_2",
} if {
	input.type in {"google_compute_ssl_policy", "google_compute_region_ssl_policy"}
	object.get(input.after, "min_tls_version", "TLS_1_0") in {"TLS_1_0", "TLS_1_1"}
	object.get(input.after, "profile", "") != "RESTRICTED"
}
