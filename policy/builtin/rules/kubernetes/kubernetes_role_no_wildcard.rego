# METADATA
# title: Roles do not allow every verb on every resource
# description: Such a role can read every secret in its reach, and run anything on any node.
# custom:
#   level: overridable
#   severity: high
#   aliases: [CKV_K8S_49, KSV-0044, AVD-KSV-0044, KSV044, KSV-0046, AVD-KSV-0046, KSV046]
#   fix: List the verbs and resources that are needed.
package stackgate.resource.kubernetes_role_no_wildcard

import data.stackgate.lib.builtin.manifests

deny contains {
	"msg": "The role allows everything. List the verbs and resources that are needed.",
	"attribute": argument,
} if {
	argument := manifests.role_types[input.type]
	manifests.allows_everything
}
