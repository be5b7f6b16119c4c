# METADATA
# title: Roles do not let their holder gain more
# description: >-
#   Whoever may bind, escalate or impersonate, or may read secrets, start pods or enter them in every namespace or in
#   `kube-system`, can become an administrator. A service account that is `cluster-admin` gives the cluster to whoever
#   breaks into its pod. So do nodes that `aws-auth` puts in `system:masters`.
# custom:
#   level: overridable
#   severity: high
#   aliases:
#     [CKV_K8S_156, CKV_K8S_157, CKV_K8S_158, CKV2_K8S_2, CKV2_K8S_3, CKV2_K8S_5, KSV-0041, AVD-KSV-0041, KSV041,
#     KSV-0047, AVD-KSV-0047, KSV047, KSV-0050, AVD-KSV-0050, KSV050, KSV-0053, AVD-KSV-0053, KSV053, KSV-0111,
#     AVD-KSV-0111, KSV111]
#   fix: List the objects in `resource_names`, or use a role in one namespace.
package stackgate.resource.kubernetes_no_privilege_escalation

import data.stackgate.lib.builtin.manifests

deny contains {
	"msg": sprintf("The holder can become an administrator: it may %s. Narrow the rule.", [min(routes)]),
	"attribute": argument,
} if {
	argument := manifests.role_types[input.type]
	count(routes) > 0
	not manifests.allows_everything
}

deny contains {
	"msg": "A service account is cluster-admin. Bind it to a role that lists what it needs.",
	"attribute": argument,
} if {
	argument := manifests.binding_types[input.type]
	manifests.cluster_wide
	manifests.binding.role == "cluster-admin"
	some subject in manifests.binding.subjects
	subject.kind == "ServiceAccount"
	not manifests.shared(subject)
}

deny contains {
	"msg": "The nodes are in system:masters, so any pod that reaches their role is too. Use system:nodes.",
	"attribute": "data",
} if {
	input.type in {"kubernetes_config_map", "kubernetes_config_map_v1", "kubernetes_config_map_v1_data"}
	input.after.metadata[0].name == "aws-auth"
	yaml.is_valid(input.after.data.mapRoles)
	some role in yaml.unmarshal(input.after.data.mapRoles)
	startswith(role.username, "system:node:")
	"system:masters" in role.groups
}

routes contains concat(" ", [verb, resource]) if {
	some rule in manifests.rules
	some [group, resource, verb] in watched
	manifests.allows(rule, group, resource, verb)
}

# Creating a binding is no route by itself: Kubernetes refuses one that gives more than its creator has or may bind.
routes contains "bind cluster-admin" if {
	some rule in manifests.named_rules
	"cluster-admin" in rule.names
	manifests.allows(rule, "rbac.authorization.k8s.io", "clusterroles", "bind")
}

watched := array.concat(anywhere, across_namespaces) if {
	manifests.cluster_wide
} else := array.concat(anywhere, across_namespaces) if {
	manifests.system
} else := anywhere

anywhere := [
	["", "serviceaccounts", "impersonate"],
	["rbac.authorization.k8s.io", "clusterroles", "bind"],
	["rbac.authorization.k8s.io", "roles", "bind"],
	["rbac.authorization.k8s.io", "roles", "escalate"],
]

across_namespaces := [
	["", "groups", "impersonate"],
	["", "nodes/proxy", "create"],
	["", "pods", "create"],
	["", "pods/ephemeralcontainers", "patch"],
	["", "pods/ephemeralcontainers", "update"],
	["", "pods/exec", "create"],
	["", "replicationcontrollers", "create"],
	["", "secrets", "get"],
	["", "secrets", "list"],
	["", "secrets", "watch"],
	["", "serviceaccounts/token", "create"],
	["", "users", "impersonate"],
	["admissionregistration.k8s.io", "mutatingwebhookconfigurations", "create"],
	["apps", "daemonsets", "create"],
	["apps", "daemonsets", "patch"],
	["apps", "daemonsets", "update"],
	["apps", "deployments", "create"],
	["apps", "deployments", "patch"],
	["apps", "deployments", "update"],
	["apps", "replicasets", "create"],
	["apps", "statefulsets", "create"],
	["apps", "statefulsets", "patch"],
	["apps", "statefulsets", "update"],
	["batch", "cronjobs", "create"],
	["batch", "jobs", "create"],
	["certificates.k8s.io", "signers", "approve"],
	["rbac.authorization.k8s.io", "clusterroles", "escalate"],
]
