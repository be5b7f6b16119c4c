# METADATA
# title: AKS clusters use role-based access control
# description: Without it, every user and pod that can sign in is an administrator.
# custom:
#   severity: high
#   aliases: [CKV_AZURE_5, AZU-0042, AVD-AZU-0042, azure-container-use-rbac-permissions]
#   fix: Set `role_based_access_control_enabled = true`.
package stackgate.resource.azure_aks_rbac

deny contains {
	"msg": "Access control is off. Set role_based_access_control_enabled = true.",
	"attribute": "role_based_access_control_enabled", "set": true,
} if {
	input.type == "azurerm_kubernetes_cluster"
	input.after.role_based_access_control_enabled == false
}

deny contains {
	"msg": "Access control is off. Set enabled = true in role_based_access_control.",
	"attribute": "role_based_access_control[0].enabled",
	"set": true,
} if {
	input.type == "azurerm_kubernetes_cluster"
	input.after.role_based_access_control[0].enabled == false
}
