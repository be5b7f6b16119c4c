# METADATA
# title: Pods do not mount the node's root or container socket
# description: Either gives control of the node and of every pod on it.
# custom:
#   level: overridable
#   severity: high
#   aliases:
#     [CKV_K8S_27, KSV-0006, AVD-KSV-0006, KSV006, KSV-0023, AVD-KSV-0023, KSV023, KSV-0121, AVD-KSV-0121, KSV121]
#   fix: Remove the `host_path` volume, or mount only the directory that is needed.
package stackgate.resource.kubernetes_no_sensitive_host_paths

import data.stackgate.lib.builtin.pods

deny contains {
	"msg": "A host_path volume gives control of the node. Remove it, or mount a narrower path.",
	"attribute": concat(".", [pods.attribute, "volume"]),
} if {
	input.type in pods.types
	some volume in pods.spec.volume
	pods.sensitive_path(volume.host_path[0].path)
}

deny contains {
	"msg": "A host_path volume gives control of the node. Remove it, or mount a narrower path.",
	"attribute": "spec.persistent_volume_source.host_path",
} if {
	input.type in {"kubernetes_persistent_volume", "kubernetes_persistent_volume_v1"}
	pods.sensitive_path(input.after.spec[0].persistent_volume_source[0].host_path[0].path)
}
