# METADATA
# title: SQL auditing is not turned off
# description: The audit log is the record of who read or changed the data.
# custom:
#   level: overridable
#   severity: medium
#   aliases: [CKV_AZURE_23, AZU-0027, AVD-AZU-0027, azure-database-enable-audit]
#   fix: Set `enabled = true`.
package stackgate.resource.azure_sql_auditing

deny contains {"msg": "Auditing is off. Set enabled = true.", "attribute": "enabled", "set": true} if {
	input.type in {
		"azurerm_mssql_server_extended_auditing_policy",
		"azurerm_mssql_database_extended_auditing_policy",
	}
	input.after.enabled == false
}
