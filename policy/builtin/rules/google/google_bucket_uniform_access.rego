# METADATA
# title: Buckets use uniform access
# description: With object ACLs, a single object can be public while the IAM policy looks closed.
# custom:
#   level: advisory
#   severity: medium
#   aliases: [CKV_GCP_29, GCP-0002, AVD-GCP-0002, google-storage-enable-ubla]
#   fix: Set `uniform_bucket_level_access = true`.
package stackgate.resource.google_bucket_uniform_access

deny contains {
	"msg": "Objects can have their own ACLs. Set uniform_bucket_level_access = true.",
	"attribute": "uniform_bucket_level_access", "set": true,
} if {
	input.type == "google_storage_bucket"
	not input.after.uniform_bucket_level_access
}
