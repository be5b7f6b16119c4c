# METADATA
# title: Cloud SQL requires TLS
# description: By default an instance also accepts connections in the clear.
# custom:
#   level: advisory
#   severity: medium
#   aliases: [CKV_GCP_6, GCP-0015, AVD-GCP-0015, google-sql-encrypt-in-transit-data]
#   fix: Set `ssl_mode = "ENCRYPTED_ONLY"` in `ip_configuration`.
package stackgate.resource.google_sql_tls

deny contains {
	"msg": "Clients may connect in the clear. Set ssl_mode = \"ENCRYPTED_ONLY\".",
	"attribute": "settings[0].ip_configuration[0].ssl_mode", "set": "ENCRYPTED_ONLY",
} if {
	input.type == "google_sql_database_instance"
	some settings in input.after.settings
	not encrypted(settings)
}

encrypted(settings) if {
	some network in settings.ip_configuration
	network.ssl_mode in {"ENCRYPTED_ONLY", "TRUSTED_CLIENT_CERTIFICATE_REQUIRED"}
}

encrypted(settings) if settings.connector_enforcement == "REQUIRED"

encrypted(settings) if settings.ip_configuration[0].require_ssl
