# METADATA
# title: Storage containers are private
# description: >-
#   Anyone who knows the URL can read a public container without signing in. An account that allows such containers is
#   a warning. So is a Data Lake ACL that lets every identity read or write.
# custom:
#   level: overridable
#   severity: high
#   aliases: [CKV_AZURE_34, CKV_AZURE_190, CKV2_AZURE_47, AZU-0007, AVD-AZU-0007, azure-storage-no-public-access]
#   fix: Set `container_access_type = "private"`.
package stackgate.resource.azure_storage_container_private

deny contains {
	"msg": "Anyone can read the container. Set container_access_type = \"private\".",
	"attribute": "container_access_type", "set": "private",
} if {
	input.type == "azurerm_storage_container"
	input.after.container_access_type in {"blob", "container"}
}

warn contains {
	"msg": "Containers may be made public. Set allow_nested_items_to_be_public = false.",
	"attribute": "allow_nested_items_to_be_public",
	"set": false,
} if {
	input.type == "azurerm_storage_account"
	input.after.allow_nested_items_to_be_public == true
}

warn contains {
	"msg": "Containers may be made public. Set allow_blob_public_access = false.",
	"attribute": "allow_blob_public_access",
	"set": false,
} if {
	input.type == "azurerm_storage_account"
	input.after.allow_blob_public_access == true
}

warn contains {"msg": "The ACL lets every identity in. Give \"other\" no more than --x.", "attribute": "ace"} if {
	input.type in {"azurerm_storage_data_lake_gen2_filesystem", "azurerm_storage_data_lake_gen2_path"}
	some entry in input.after.ace
	entry.type == "other"
	regex.match(`[rw]`, entry.permissions)
}
