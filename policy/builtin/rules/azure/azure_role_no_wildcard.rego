# METADATA
# title: Custom roles do not allow every action
# description: >-
#   A role with the action `*` is Owner under another name, unless its exceptions keep it from assigning roles.
# custom:
#   severity: critical
#   aliases: [CKV_AZURE_39, AZU-0030, AVD-AZU-0030, azure-authorization-limit-role-actions]
#   fix: List the actions that are needed.
package stackgate.resource.azure_role_no_wildcard

import data.stackgate.lib.builtin.roles

deny contains {"msg": "The role allows every action. List those that are needed.", "attribute": "permissions"} if {
	input.type == "azurerm_role_definition"
	some permission in input.after.permissions
	roles.owner(permission)
}
