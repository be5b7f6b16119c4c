# METADATA
# title: Images and disks are not shared with everyone
# description: >-
#   Any Azure customer can start a machine from a community image and read all that is on it. A disk or snapshot that
#   may be exported to any network is a warning, and so is a link that exports one.
# custom:
#   level: overridable
#   severity: high
#   aliases: [CKV_AZURE_251]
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

warn contains {
	"msg": "The disk can be exported to any network. Set network_access_policy = \"DenyAll\".",
	"attribute": "network_access_policy",
	"set": "DenyAll",
} if {
	input.type in {"azurerm_managed_disk", "azurerm_snapshot"}
	input.after.network_access_policy == "AllowAll"
	not input.after.public_network_access_enabled == false
}

warn contains {
	"msg": "Whoever has this link can read the disk for more than a day. Shorten duration_in_seconds.",
	"attribute": "duration_in_seconds",
} if {
	input.type == "azurerm_managed_disk_sas_token"
	input.after.duration_in_seconds > 86400
}
