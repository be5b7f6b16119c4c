# Reads Kubernetes objects alike, whether they are typed resources or manifests.
package stackgate.lib.builtin.manifests

types := {"kubectl_manifest": "yaml_body", "kubernetes_manifest": "manifest"}

manifest := input.after.manifest if input.type == "kubernetes_manifest"

manifest := yaml.unmarshal(input.after.yaml_body) if {
	input.type == "kubectl_manifest"
	yaml.is_valid(input.after.yaml_body)
}

pod := manifest.spec if manifest.kind == "Pod"

pod := manifest.spec.jobTemplate.spec.template.spec if manifest.kind == "CronJob"

pod := manifest.spec.template.spec if {
	manifest.kind in {"DaemonSet", "Deployment", "Job", "ReplicaSet", "ReplicationController", "StatefulSet"}
}

containers contains container if {
	some kind in ["containers", "initContainers", "ephemeralContainers"]
	some container in pod[kind]
}

role_types := {
	"kubectl_manifest": "yaml_body",
	"kubernetes_cluster_role": "rule",
	"kubernetes_cluster_role_v1": "rule",
	"kubernetes_manifest": "manifest",
	"kubernetes_role": "rule",
	"kubernetes_role_v1": "rule",
}

binding_types := {
	"kubectl_manifest": "yaml_body",
	"kubernetes_cluster_role_binding": "subject",
	"kubernetes_cluster_role_binding_v1": "subject",
	"kubernetes_manifest": "manifest",
	"kubernetes_role_binding": "subject",
	"kubernetes_role_binding_v1": "subject",
}

cluster_wide if startswith(input.type, "kubernetes_cluster_")

cluster_wide if manifest.kind in {"ClusterRole", "ClusterRoleBinding"}

# system is the namespace whose secrets and pods control the cluster.
system if input.after.metadata[0].namespace == "kube-system"

system if manifest.metadata.namespace == "kube-system"

# rules are those of a role that are not limited to named objects.
rules := [{"groups": rule.apiGroups, "resources": rule.resources, "verbs": rule.verbs} |
	manifest.kind in {"ClusterRole", "Role"}
	some rule in manifest.rules
	not rule.resourceNames[0]
] if {
	types[input.type]
} else := [{"groups": rule.api_groups, "resources": rule.resources, "verbs": rule.verbs} |
	some rule in input.after.rule
	not rule.resource_names[0]
]

# named_rules are the others.
named_rules := [{"groups": rule.apiGroups, "resources": rule.resources, "verbs": rule.verbs, "names": objects} |
	manifest.kind in {"ClusterRole", "Role"}
	some rule in manifest.rules
	objects := rule.resourceNames
] if {
	types[input.type]
} else := [{"groups": rule.api_groups, "resources": rule.resources, "verbs": rule.verbs, "names": objects} |
	some rule in input.after.rule
	objects := rule.resource_names
]

allows(rule, group, resource, verb) if {
	names(rule.verbs, verb)
	names(rule.resources, resource)
	names(rule.groups, group)
}

names(list, name) if {
	some item in list
	item in {"*", name}
}

allows_everything if {
	some rule in rules
	allows(rule, "", "*", "*")
}

binding := {"role": manifest.roleRef.name, "subjects": manifest.subjects} if {
	manifest.kind in {"ClusterRoleBinding", "RoleBinding"}
}

binding := {"role": input.after.role_ref[0].name, "subjects": input.after.subject} if not types[input.type]

# shared is a subject that every user or many pods are.
shared(subject) if subject.name in {"default", "system:authenticated", "system:serviceaccounts"}

shared(subject) if startswith(subject.name, "system:serviceaccounts:")
