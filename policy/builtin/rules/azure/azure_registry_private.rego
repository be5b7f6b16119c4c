# METADATA
# title: Container registries require sign-in
# description: Anonymous pull opens every image in the registry, with any code and secrets in it.
# custom:
#   level: overridable
#   severity: high
#   aliases: [CKV_AZURE_138]
#   fix: Set `anonymous_pull_enabled = false`.
package stackgate.resource.azure_registry_private

deny contains {
	"msg": "Anyone can pull every image. Set anonymous_pull_enabled = false.",
	"attribute": "anonymous_pull_enabled", "set": false,
} if {
	input.type == "azurerm_container_registry"
	input.after.anonymous_pull_enabled == true
}
