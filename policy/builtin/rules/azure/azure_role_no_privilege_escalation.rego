# METADATA
# title: Custom roles do not let their holder gain more
# description: >-
#   Whoever may assign or edit roles can become Owner. Running code on any machine, app, workflow or runbook gives
#   its identity, which is a warning.
# custom:
#   level: overridable
#   severity: high
#   fix: Remove the action, or except it in `not_actions`.
package stackgate.resource.azure_role_no_privilege_escalation

import data.stackgate.lib.builtin.roles

deny contains {
	"msg": sprintf("The holder can become Owner, through %s. Remove it.", [min(routes)]),
	"attribute": "permissions",
} if {
	input.type == "azurerm_role_definition"
	routes := granted(roles.escalations)
	count(routes) > 0
}

warn contains {
	"msg": sprintf("The holder can take over other identities, through %s. Remove it.", [min(routes)]),
	"attribute": "permissions",
} if {
	input.type == "azurerm_role_definition"
	routes := granted(roles.takeovers)
	count(routes) > 0
}

# azure_role_no_wildcard reports the roles that are Owner already.
granted(actions) := {action |
	some permission in input.after.permissions
	not roles.owner(permission)
	some action in actions
	roles.grants(permission, lower(action))
}
