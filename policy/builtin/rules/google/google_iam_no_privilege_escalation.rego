# METADATA
# title: Roles do not let their holder gain more
# description: >-
#   Whoever may set a project's policy, edit roles, or get a key or token of any service account can become Owner.
#   Control of every instance, cluster, secret, identity pool or organization policy is a warning. A grant with a
#   condition passes, and so does the one that Pub/Sub's service agent needs, once its address is known.
# custom:
#   level: overridable
#   severity: high
#   fix: Grant the role on one service account, or add a condition that limits which roles may be granted.
package stackgate.resource.google_iam_no_privilege_escalation

import data.stackgate.lib.builtin.bindings

deny contains {
	"msg": sprintf("With %s the holder can become Owner. Grant a narrower role.", [binding.role]),
	"attribute": bindings.role_attribute,
} if {
	input.type in bindings.broad_types
	some binding in bindings.granted
	binding.role in bindings.escalating_roles
	binding.members != []
	not binding.condition
	not bindings.signs_pushes(binding)
}

deny contains {
	"msg": sprintf("With %s the holder can become Owner. Remove it.", [min(routes)]),
	"attribute": "permissions",
} if {
	input.type in {"google_organization_iam_custom_role", "google_project_iam_custom_role"}
	count(routes) > 0
}

warn contains {
	"msg": sprintf("With %s the holder can %s. Grant it on one.", [binding.role, power]),
	"attribute": bindings.role_attribute,
} if {
	input.type in bindings.broad_types
	some binding in bindings.granted
	some power, roles in bindings.takeovers
	binding.role in roles
	binding.members != []
	not binding.condition
}

warn contains {
	"msg": sprintf("With %s the holder can %s. Remove it.", [permission, power]),
	"attribute": "permissions",
} if {
	input.type in {"google_organization_iam_custom_role", "google_project_iam_custom_role"}
	some permission in input.after.permissions
	some power, permissions in bindings.takeovers
	permission in permissions
	count(routes) == 0
}

routes contains permission if {
	some permission in input.after.permissions
	permission in bindings.escalating_permissions
}

routes contains concat(" and ", ["iam.serviceAccounts.actAs", permission]) if {
	"iam.serviceAccounts.actAs" in input.after.permissions
	some permission in input.after.permissions
	permission in bindings.launches
}
