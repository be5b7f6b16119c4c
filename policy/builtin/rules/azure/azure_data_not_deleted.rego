# METADATA
# title: Azure resources that hold data are not deleted or replaced
# description: >-
#   Deleting a database, disk, bucket or key loses what it holds, and a replacement starts with an empty one.
#   Neither can be undone by reverting the commit.
# custom:
#   level: overridable
#   actions: [delete]
#   severity: high
#   fix: >-
#     After a rename, add a `moved` block. To stop managing the resource, use a `removed` block with `destroy =
#     false`. If the data should go, check its backup and get the finding approved or waived.
package stackgate.resource.azure_data_not_deleted

import data.stackgate.lib.builtin.deletion

deny contains {"msg": deletion.message} if {
	input.type in {
		"azurerm_container_registry",
		"azurerm_cosmosdb_account",
		"azurerm_cosmosdb_sql_container",
		"azurerm_cosmosdb_sql_database",
		"azurerm_key_vault",
		"azurerm_key_vault_key",
		"azurerm_log_analytics_workspace",
		"azurerm_managed_disk",
		"azurerm_mssql_database",
		"azurerm_mssql_managed_instance",
		"azurerm_mssql_server",
		"azurerm_mysql_flexible_database",
		"azurerm_mysql_flexible_server",
		"azurerm_postgresql_flexible_server",
		"azurerm_postgresql_flexible_server_database",
		"azurerm_recovery_services_vault",
		"azurerm_storage_account",
		"azurerm_storage_container",
		"azurerm_storage_data_lake_gen2_filesystem",
		"azurerm_storage_share",
		"azurerm_storage_table",
	}
	not object.get(input, ["before", "create_mode"], "") in {"Replica", "Secondary"}
}
