# METADATA
# title: Other Google Cloud connections use TLS
# description: >-
#   In plain text, data and passwords can be read and changed on the network. Caches, which are only on private
#   networks, are a warning.
# custom:
#   level: overridable
#   severity: high
#   aliases: [CKV_GCP_97, CKV2_GCP_10]
#   fix: Require TLS, with the setting that the finding names.
package stackgate.resource.google_connections_encrypted

import data.stackgate.lib.builtin.arguments

deny contains arguments.finding("Clients may connect in the clear.", at, wanted) if {
	some at, wanted in modes[input.type]
	arguments.value(at) in {"ALLOW_UNENCRYPTED_AND_ENCRYPTED", "SECURE_OPTIONAL"}
}

deny contains {
	"msg": "A handler serves plain HTTP. Set security_level = \"SECURE_ALWAYS\".",
	"attribute": "handlers",
} if {
	input.type in {"google_app_engine_flexible_app_version", "google_app_engine_standard_app_version"}
	some handler in input.after.handlers
	handler.security_level == "SECURE_NEVER"
}

warn contains arguments.finding("Traffic is not encrypted.", at, wanted) if {
	some at, wanted in caches[input.type]
	not arguments.is(at, wanted)
}

modes := {
	"google_alloydb_instance": {"client_connection_config.ssl_config.ssl_mode": "ENCRYPTED_ONLY"},
	"google_cloudfunctions_function": {"https_trigger_security_level": "SECURE_ALWAYS"},
}

caches := {
	"google_memorystore_instance": {"transit_encryption_mode": "SERVER_AUTHENTICATION"},
	"google_redis_cluster": {"transit_encryption_mode": "TRANSIT_ENCRYPTION_MODE_SERVER_AUTHENTICATION"},
	"google_redis_instance": {"transit_encryption_mode": "SERVER_AUTHENTICATION"},
}
