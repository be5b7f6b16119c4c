# METADATA
# title: Storage accounts require HTTPS
# description: Over HTTP, data and shared access signatures cross the network in the clear.
# custom:
#   severity: high
#   aliases: [CKV_AZURE_3, AZU-0008, AVD-AZU-0008, azure-storage-enforce-https]
#   fix: Set `https_traffic_only_enabled = true`.
package stackgate.resource.azure_storage_https

import data.stackgate.lib.builtin.arguments

deny contains arguments.named("The account accepts HTTP.", at, wanted) if {
	some at, wanted in accounts[input.type]
	arguments.value(at) != wanted
}

accounts := {"azurerm_storage_account": {"https_traffic_only_enabled": true, "enable_https_traffic_only": true}}
