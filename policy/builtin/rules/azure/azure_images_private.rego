# METADATA
# title: Image galleries are not shared with everyone
# description: Any Azure customer can start a machine from a community image and read all that is on it.
# custom:
#   level: overridable
#   severity: high
#   fix: Set `permission = "Private"` in `sharing`, and assign roles.
package stackgate.resource.azure_images_private

deny contains {
	"msg": "The gallery is public. Set permission = \"Private\".",
	"attribute": "sharing[0].permission",
	"set": "Private",
} if {
	input.type == "azurerm_shared_image_gallery"
	input.after.sharing[0].permission == "Community"
}
