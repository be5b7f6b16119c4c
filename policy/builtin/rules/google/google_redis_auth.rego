# METADATA
# title: Memorystore for Redis requires a password
# description: By default, anything on the network can read and change the cache.
# custom:
#   level: advisory
#   severity: medium
#   aliases: [CKV_GCP_95]
#   fix: Set `auth_enabled = true`.
package stackgate.resource.google_redis_auth

deny contains {
	"msg": "The cache needs no password. Set auth_enabled = true.",
	"attribute": "auth_enabled",
	"set": true,
} if {
	input.type == "google_redis_instance"
	not input.after.auth_enabled
}

deny contains {
	"msg": "The cache needs no sign-in. Set authorization_mode to use IAM.",
	"attribute": "authorization_mode",
} if {
	input.type in {"google_memorystore_instance", "google_redis_cluster"}
	endswith(object.get(input.after, "authorization_mode", "DISABLED"), "DISABLED")
}
