# METADATA
# title: Containers do not add capabilities that escape them
# description: >-
#   `SYS_ADMIN`, `SYS_MODULE`, `SYS_PTRACE`, `SYS_RAWIO`, `DAC_READ_SEARCH` and `ALL` are each a way to take over the
#   node. `NET_ADMIN` is a warning.
# custom:
#   level: overridable
#   severity: high
#   aliases:
#     [CKV_K8S_25, CKV_K8S_39, KSV-0005, AVD-KSV-0005, KSV005, KSV-0022, AVD-KSV-0022, KSV022, KSV-0120, AVD-KSV-0120,
#     KSV120]
#   fix: Remove them from `capabilities.add`.
package stackgate.resource.kubernetes_no_dangerous_capabilities

import data.stackgate.lib.builtin.pods

deny contains {
	"msg": sprintf("Container %s can take over its node. Remove the capability %s.", [container.name, capability]),
	"attribute": concat(".", [place, "security_context.capabilities.add"]),
} if {
	input.type in pods.types
	some place, container in pods.containers
	some capability in container.security_context[0].capabilities[0].add
	pods.dangerous(capability)
}

warn contains {
	"msg": sprintf("Container %s can redirect its network's traffic. Remove NET_ADMIN.", [container.name]),
	"attribute": concat(".", [place, "security_context.capabilities.add"]),
} if {
	input.type in pods.types
	some place, container in pods.containers
	"NET_ADMIN" in container.security_context[0].capabilities[0].add
}
