# METADATA
# title: SQL databases are encrypted
# description: Transparent data encryption covers the files, logs and backups.
# custom:
#   severity: high
#   aliases: [CKV2_AZURE_25]
#   fix: Set `transparent_data_encryption_enabled = true`.
package stackgate.resource.azure_sql_encrypted

deny contains {
	"msg": "Encryption is off. Set transparent_data_encryption_enabled = true.",
	"attribute": "transparent_data_encryption_enabled", "set": true,
} if {
	input.type == "azurerm_mssql_database"
	input.after.transparent_data_encryption_enabled == false
}
