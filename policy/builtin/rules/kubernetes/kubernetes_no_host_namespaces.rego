# METADATA
# title: Pods do not share the node's namespaces
# description: With the node's network, processes or shared memory, a pod can watch and disturb every other pod there.
# custom:
#   level: overridable
#   severity: high
#   aliases:
#     [CKV_K8S_17, CKV_K8S_18, CKV_K8S_19, KSV-0008, AVD-KSV-0008, KSV008, KSV-0009, AVD-KSV-0009, KSV009, KSV-0010,
#     AVD-KSV-0010, KSV010]
#   fix: Remove `host_network`, `host_pid` and `host_ipc`.
package stackgate.resource.kubernetes_no_host_namespaces

import data.stackgate.lib.builtin.pods

deny contains {
	"msg": sprintf("The pod shares a namespace with its node. Remove %s.", [setting]),
	"attribute": concat(".", [pods.attribute, setting]),
	"set": false,
} if {
	input.type in pods.types
	some setting in ["host_ipc", "host_network", "host_pid"]
	pods.spec[setting]
}
