# METADATA
# title: Cloud SQL keeps backups
# description: An instance made by Terraform has no automatic backups unless it asks for them.
# custom:
#   level: advisory
#   severity: medium
#   aliases: [CKV_GCP_14, GCP-0024, AVD-GCP-0024, google-sql-enable-backup]
#   fix: Set `enabled = true` in `backup_configuration`.
package stackgate.resource.google_sql_backups

deny contains {
	"msg": "Backups are off. Set enabled = true in backup_configuration.",
	"attribute": "settings[0].backup_configuration[0].enabled",
	"set": true,
} if {
	input.type == "google_sql_database_instance"
	object.get(input.after, "master_instance_name", "") == ""
	some settings in input.after.settings
	not settings.backup_configuration[0].enabled
}
