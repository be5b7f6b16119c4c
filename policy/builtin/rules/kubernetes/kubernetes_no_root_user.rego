# METADATA
# title: Containers do not ask to run as root
# description: Root in a container is root on the node after any escape.
# custom:
#   level: advisory
#   severity: medium
#   aliases: [CKV_K8S_23, KSV-0105, AVD-KSV-0105, KSV105]
#   fix: Set `run_as_user` to another user.
package stackgate.resource.kubernetes_no_root_user

import data.stackgate.lib.builtin.manifests
import data.stackgate.lib.builtin.pods

deny contains {
	"msg": sprintf("Container %s runs as root. Set run_as_user to another user.", [container.name]),
	"attribute": concat(".", [place, "security_context.run_as_user"]),
} if {
	input.type in pods.types
	some place, container in pods.containers
	user(container) in {0, "0"}
}

deny contains {
	"msg": sprintf("Container %s runs as root. Set runAsUser to another user.", [container.name]),
	"attribute": argument,
} if {
	argument := manifests.types[input.type]
	some container in manifests.containers
	manifest_user(container) == 0
}

manifest_user(container) := own if {
	own := container.securityContext.runAsUser
} else := manifests.pod.securityContext.runAsUser

user(container) := own if {
	own := container.security_context[0].run_as_user
	own != ""
} else := pods.spec.security_context[0].run_as_user
