# METADATA
# title: Owner and its equals are not assigned
# description: >-
#   Owner, User Access Administrator and Role Based Access Control Administrator can assign any role, unless a
#   condition says which. Within one resource group that is a warning. Contributor on a subscription or management
#   group controls everything in it. Offering that to another tenant through Lighthouse is a warning. So is a role
#   there that runs code as other identities, such as Virtual Machine Contributor.
# custom:
#   level: overridable
#   severity: high
#   fix: Assign a role for the job, on the resource group or resource that needs it.
package stackgate.resource.azure_no_administrator_assignments

import data.stackgate.lib.builtin.arguments
import data.stackgate.lib.builtin.roles

deny contains {
	"msg": sprintf("%s can give anyone any role in its scope. Assign a narrower role.", [role]),
	"attribute": "scope",
} if {
	input.type in {"azurerm_pim_active_role_assignment", "azurerm_role_assignment"}
	some role in administrators
	not roles.local
}

deny contains {
	"msg": "Contributor controls everything in the subscription. Assign it on a resource group.",
	"attribute": "scope",
} if {
	input.type in {"azurerm_pim_active_role_assignment", "azurerm_role_assignment"}
	"Contributor" in roles.assigned
	not roles.local
}

warn contains {
	"msg": sprintf("%s can give anyone any role in its scope. Assign a narrower role.", [role]),
	"attribute": "scope",
} if {
	input.type in {"azurerm_pim_active_role_assignment", "azurerm_role_assignment"}
	some role in administrators
	not broad
}

warn contains {
	"msg": sprintf("%s can take over identities across the subscription. Assign it on a resource group.", [role]),
	"attribute": "scope",
} if {
	input.type in {"azurerm_pim_active_role_assignment", "azurerm_role_assignment"}
	some role in roles.taking_over
	lower(input.after.role_definition_name) == lower(role)
	not roles.local
}

warn contains {
	"msg": "Another tenant is offered Contributor. Offer a narrower role, or use eligible_authorization.",
	"attribute": "authorization",
} if {
	input.type == "azurerm_lighthouse_definition"
	some grant in input.after.authorization
	endswith(lower(grant.role_definition_id), roles.ids.Contributor)
}

administrators contains role if {
	some role in roles.assigned
	role != "Contributor"
	not arguments.given("condition")
}

# A scope that is not known yet gets the warning at least.
broad if {
	not ["scope"] in input.unknown
	not roles.local
}
