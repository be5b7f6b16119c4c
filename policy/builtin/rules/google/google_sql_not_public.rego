# METADATA
# title: Cloud SQL and AlloyDB do not admit the internet
# description: A database or cache that the internet can reach is one weak password away from a breach.
# custom:
#   severity: critical
#   aliases: [CKV_GCP_11, GCP-0017, AVD-GCP-0017, google-sql-no-public-access]
#   fix: Remove 0.0.0.0/0 from `authorized_networks`, and connect by private IP or the Cloud SQL Auth Proxy.
package stackgate.resource.google_sql_not_public

import data.stackgate.lib.builtin.addresses
import data.stackgate.lib.builtin.arguments

deny contains {"msg": "Every address may connect. Remove 0.0.0.0/0 from authorized_networks.", "attribute": block} if {
	[block, name] := networks[input.type]
	addresses.internet([network[name] | some network in arguments.value(block)])
}

networks := {
	"google_alloydb_instance": ["network_config.authorized_external_networks", "cidr_range"],
	"google_database_migration_service_connection_profile": ["cloudsql.settings.ip_config.authorized_networks", "value"],
	"google_sql_database_instance": ["settings.ip_configuration.authorized_networks", "value"],
}
