# Reads Azure role definitions and assignments.
package stackgate.lib.builtin.roles

# grants reports whether a block of a role's permissions allows an action, which is given in lower case.
grants(permission, action) if {
	matches(permission.actions, action)
	not matches(object.get(permission, "not_actions", []), action)
}

matches(patterns, action) if {
	some pattern in patterns
	regex.match(`^[\w./*-]+$`, pattern)
	glob.match(lower(pattern), null, action)
}

# owner is every action, with no exception that keeps the holder from assigning roles.
owner(permission) if {
	"*" in permission.actions
	grants(permission, "microsoft.authorization/roleassignments/write")
}

escalations := {
	"Microsoft.Authorization/elevateAccess/action",
	"Microsoft.Authorization/roleAssignmentScheduleRequests/write",
	"Microsoft.Authorization/roleAssignments/write",
	"Microsoft.Authorization/roleDefinitions/write",
	"Microsoft.Authorization/roleEligibilityScheduleRequests/write",
}

# takeovers give the identity of something that already exists.
takeovers := {
	"Microsoft.Automation/automationAccounts/runbooks/draft/write",
	"Microsoft.Automation/automationAccounts/runbooks/write",
	"Microsoft.Compute/virtualMachineScaleSets/extensions/write",
	"Microsoft.Compute/virtualMachineScaleSets/virtualMachines/runCommand/action",
	"Microsoft.Compute/virtualMachines/extensions/write",
	"Microsoft.Compute/virtualMachines/runCommand/action",
	"Microsoft.Compute/virtualMachines/runCommands/write",
	"Microsoft.ContainerService/managedClusters/listClusterAdminCredential/action",
	"Microsoft.ContainerService/managedClusters/runCommand/action",
	"Microsoft.HybridCompute/machines/extensions/write",
	"Microsoft.Logic/workflows/write",
	"Microsoft.ManagedIdentity/userAssignedIdentities/federatedIdentityCredentials/write",
	"Microsoft.Web/sites/functions/write",
	"Microsoft.Web/sites/host/listkeys/action",
	"Microsoft.Web/sites/publish/action",
	"Microsoft.Web/sites/publishxml/action",
}

# The ids of built-in roles are the same in every tenant.
ids := {
	"Contributor": "b24988ac-6180-42a0-ab88-20f7382dd24c",
	"Owner": "8e3af657-a8ff-443c-a75c-2fe8c4bcb635",
	"Role Based Access Control Administrator": "f58310d9-a9f6-439a-9e8d-f62e7b41a168",
	"User Access Administrator": "18d7d88d-d35e-4fb5-a5c3-7773c20a72d9",
}

# assigned holds the role of an assignment, if it is one of those.
assigned contains name if {
	some name, _ in ids
	lower(input.after.role_definition_name) == lower(name)
}

assigned contains name if {
	some name, id in ids
	endswith(lower(input.after.role_definition_id), id)
}

# taking_over has the built-in roles that allow one of the takeovers.
taking_over := [
	"Automation Contributor", "Azure Kubernetes Service Cluster Admin Role", "Logic App Contributor",
	"Managed Identity Contributor", "Virtual Machine Contributor", "Website Contributor",
]

# local is a scope within one resource group.
local if contains(lower(input.after.scope), "/resourcegroups/")
