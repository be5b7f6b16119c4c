# METADATA
# title: Owner and Editor are not granted
# description: These roles hold thousands of permissions across every service.
# custom:
#   level: overridable
#   severity: high
#   aliases: [CKV_GCP_115, CKV_GCP_116, CKV_GCP_117, GCP-0007, AVD-GCP-0007, google-iam-no-privileged-service-accounts]
#   fix: Grant predefined roles for the services that are needed.
package stackgate.resource.google_iam_no_basic_roles

import data.stackgate.lib.builtin.bindings

deny contains {
	"msg": "Owner and Editor reach every service. Grant narrower roles.",
	"attribute": bindings.role_attribute,
} if {
	input.type in bindings.broad_types
	some binding in bindings.granted
	binding.role in {"roles/admin", "roles/editor", "roles/owner", "roles/writer"}
	binding.members != []
}
