# METADATA
# title: Containers are not privileged
# description: >-
#   A privileged container has every device and capability of its node, so breaking into it is breaking into the
#   node.
# custom:
#   level: overridable
#   severity: high
#   aliases: [CKV_K8S_2, CKV_K8S_16, KSV-0017, AVD-KSV-0017, KSV017]
#   fix: Remove `privileged`, and add only the capabilities that are needed.
package stackgate.resource.kubernetes_no_privileged_containers

import data.stackgate.lib.builtin.pods

deny contains {
	"msg": sprintf("Container %s is privileged. Remove privileged = true.", [container.name]),
	"attribute": concat(".", [place, "security_context.privileged"]),
	"set": false,
} if {
	input.type in pods.types
	some place, container in pods.containers
	container.security_context[0].privileged
}

deny contains {
	"msg": "The policy admits privileged containers. Set privileged = false.",
	"attribute": "spec[0].privileged",
	"set": false,
} if {
	input.type in {"kubernetes_pod_security_policy", "kubernetes_pod_security_policy_v1beta1"}
	input.after.spec[0].privileged
}
