# METADATA
# title: Cloud SQL flags do not widen access
# description: These flags let a user of one database reach another, the server's shell or a client's files.
# custom:
#   level: advisory
#   severity: medium
#   aliases:
#     [CKV_GCP_50, CKV_GCP_58, CKV_GCP_59, GCP-0019, AVD-GCP-0019, google-sql-no-cross-db-ownership-chaining,
#     GCP-0023, AVD-GCP-0023, google-sql-no-contained-db-auth, GCP-0026, AVD-GCP-0026,
#     google-sql-mysql-no-local-infile]
#   fix: Remove the flag, or turn it off.
package stackgate.resource.google_sql_safe_flags

import data.stackgate.lib.builtin.arguments

deny contains {
	"msg": sprintf("The flag %s widens access. Turn it off.", [name]),
	"attribute": "settings.database_flags",
} if {
	input.type == "google_sql_database_instance"
	some flag in input.after.settings[0].database_flags
	some name in flags
	flag.name == name
	arguments.on(flag.value)
}

flags := [
	"contained database authentication", "cross db ownership chaining",
	"external scripts enabled", "local_infile",
]
