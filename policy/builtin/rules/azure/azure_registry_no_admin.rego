# METADATA
# title: Container registries have no admin user
# description: The admin user is one shared password that can push any image, and its use names nobody.
# custom:
#   level: advisory
#   severity: medium
#   aliases: [CKV_AZURE_137]
#   fix: Set `admin_enabled = false`.
package stackgate.resource.azure_registry_no_admin

deny contains {
	"msg": "The shared admin user is on. Set admin_enabled = false.",
	"attribute": "admin_enabled",
	"set": false,
} if {
	input.type == "azurerm_container_registry"
	input.after.admin_enabled == true
}
