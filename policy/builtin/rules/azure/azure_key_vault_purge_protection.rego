# METADATA
# title: Key vaults have purge protection
# description: Without it, one mistake or stolen credential destroys keys for good, and the data that they encrypt.
# custom:
#   level: advisory
#   severity: medium
#   aliases: [CKV_AZURE_42, CKV_AZURE_110, AZU-0016, AVD-AZU-0016, azure-keyvault-no-purge]
#   fix: Set `purge_protection_enabled = true`.
package stackgate.resource.azure_key_vault_purge_protection

deny contains {
	"msg": "The vault can be purged. Set purge_protection_enabled = true.",
	"attribute": "purge_protection_enabled", "set": true,
} if {
	input.type == "azurerm_key_vault"
	not input.after.purge_protection_enabled
}
