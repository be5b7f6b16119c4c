# METADATA
# title: Entra ID grants do not give control of the tenant
# description: >-
#   A Global Administrator can take over every subscription, and whoever may assign directory roles or Microsoft Graph
#   permissions, or reset any password, can become one. Managing every application gives the rights of each, which is a
#   warning. Eligible assignments pass.
# custom:
#   level: overridable
#   severity: high
#   fix: Assign a narrower role or permission, or make the assignment eligible in Privileged Identity Management.
package stackgate.resource.azure_no_directory_administrators

deny contains {"msg": sprintf("%s gives control of the tenant. Grant less.", [name])} if {
	input.type in {"azuread_app_role_assignment", "azuread_directory_role", "azuread_directory_role_assignment"}
	some name, id in controlling
	granted(name, id)
}

warn contains {"msg": sprintf("%s gives the rights of every application. Grant less.", [name])} if {
	input.type in {"azuread_app_role_assignment", "azuread_directory_role", "azuread_directory_role_assignment"}
	some name, id in managing
	granted(name, id)
}

# The ids of built-in roles and of Microsoft Graph's permissions are the same in every tenant.
controlling := {
	"AppRoleAssignment.ReadWrite.All": "06b708a9-e830-4db3-a914-8e69da51d44f",
	"Global Administrator": "62e90394-69f5-4237-9190-012177145e10",
	"Privileged Authentication Administrator": "7be44c8a-adaf-4e2a-84d6-ab2649e08a13",
	"Privileged Role Administrator": "e8611ab8-c189-46e8-94e1-60213ab1f814",
	"RoleManagement.ReadWrite.Directory": "9e3f62cf-ca93-4989-b6ce-bf83c28f9fe8",
}

managing := {
	"Application Administrator": "9b895d92-2cd3-44c7-9d02-a6ac2d5ea5c3",
	"Application.ReadWrite.All": "1bfefb4e-e0b5-418b-a88f-73c46d2cc8e9",
	"Cloud Application Administrator": "158c047a-c907-4556-b7ef-446551a6b5f7",
}

granted(_, id) if lower(input.after.app_role_id) == id

granted(_, id) if {
	lower(input.after.role_id) == id
	tenant_wide(input.after)
}

# A role that is only activated is given to nobody.
granted(name, id) if {
	input.type == "azuread_directory_role"
	is_role(name, id)
	some referrer in input.referrers
	referrer.type in {"azuread_directory_role_assignment", "azuread_directory_role_member"}
	tenant_wide(referrer.after)
}

# The provider works out one of these from the other.
is_role(name, _) if lower(input.after.display_name) == lower(name)

is_role(_, id) if lower(input.after.template_id) == id

tenant_wide(assignment) if object.get(assignment, "directory_scope_id", "/") in {"", "/"}
