# METADATA
# title: Other Azure stores are encrypted
# description: >-
#   Azure encrypts the hardware under these services, but whoever can read the variable, disk or pool gets plain data.
# custom:
#   level: advisory
#   severity: medium
#   aliases:
#     [CKV_AZURE_2, CKV_AZURE_73, CKV_AZURE_74, CKV_AZURE_105, CKV_AZURE_241, AZU-0036, AVD-AZU-0036,
#     azure-datalake-enable-at-rest-encryption, AZU-0038, AVD-AZU-0038, azure-compute-enable-disk-encryption]
#   fix: Turn on the encryption that the finding names.
package stackgate.resource.azure_storage_encrypted

import data.stackgate.lib.builtin.arguments

deny contains arguments.finding("Stored data is not encrypted.", at, wanted) if {
	some at, wanted in off_by_default[input.type]
	not arguments.is(at, wanted)
}

deny contains arguments.finding("Stored data is not encrypted.", at, wanted) if {
	some at, wanted in on_by_default[input.type]
	arguments.value(at) != wanted
}

off_by_default := {
	"azurerm_automation_variable_object": {"encrypted": true},
	"azurerm_automation_variable_string": {"encrypted": true},
	"azurerm_kusto_cluster": {"disk_encryption_enabled": true},
	"azurerm_synapse_sql_pool": {"data_encrypted": true},
}

on_by_default := {
	"azurerm_data_lake_store": {"encryption_state": "Enabled"},
	"azurerm_managed_disk": {"encryption_settings.enabled": true},
	"azurerm_snapshot": {"encryption_settings.enabled": true},
}
