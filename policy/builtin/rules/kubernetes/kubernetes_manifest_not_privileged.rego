# METADATA
# title: Manifests ask for nothing that takes over a node
# description: >-
#   A privileged container, a dangerous capability, a mount of the node's root or container socket, or a share in its
#   network, processes or memory can take over the node.
# custom:
#   level: overridable
#   severity: high
#   fix: Remove `privileged`, `hostNetwork`, `hostPID`, `hostIPC`, the capability or the `hostPath`.
package stackgate.resource.kubernetes_manifest_not_privileged

import data.stackgate.lib.builtin.manifests
import data.stackgate.lib.builtin.pods

deny contains {
	"msg": "A container is privileged. Remove privileged from its securityContext.",
	"attribute": argument,
} if {
	argument := manifests.types[input.type]
	some container in manifests.containers
	container.securityContext.privileged == true
}

deny contains {
	"msg": sprintf("The pod shares a namespace with its node. Remove %s.", [setting]),
	"attribute": argument,
} if {
	argument := manifests.types[input.type]
	some setting in ["hostIPC", "hostNetwork", "hostPID"]
	manifests.pod[setting] == true
}

deny contains {
	"msg": sprintf("A container can take over its node. Remove the capability %s.", [capability]),
	"attribute": argument,
} if {
	argument := manifests.types[input.type]
	some container in manifests.containers
	some capability in container.securityContext.capabilities.add
	pods.dangerous(capability)
}

deny contains {
	"msg": "A hostPath volume gives control of the node. Remove it, or mount a narrower path.",
	"attribute": argument,
} if {
	argument := manifests.types[input.type]
	some volume in manifests.pod.volumes
	pods.sensitive_path(volume.hostPath.path)
}
