# METADATA
# title: Roles are not bound to everyone
# description: >-
#   A role bound to anonymous users needs no credentials. `cluster-admin`, `admin` or `edit` bound to all users or a
#   `default` service account gives its power to every pod. Any other role bound to `system:authenticated` is a
#   warning: on GKE that is anyone with a Google account.
# custom:
#   severity: critical
#   aliases: [KSV-0122, AVD-KSV-0122, KSV122]
#   fix: Bind the role to a named group or to a service account of its own.
package stackgate.resource.kubernetes_bindings_name_subjects

import data.stackgate.lib.builtin.manifests

deny contains {"msg": "The role is bound to anonymous users. Name who needs it.", "attribute": argument} if {
	argument := manifests.binding_types[input.type]
	not manifests.binding.role in {"system:public-info-viewer", "system:service-account-issuer-discovery"}
	some subject in manifests.binding.subjects
	subject.name in {"system:anonymous", "system:unauthenticated"}
}

deny contains {
	"msg": sprintf("%s is bound to a shared identity. Name who needs it.", [manifests.binding.role]),
	"attribute": argument,
} if {
	argument := manifests.binding_types[input.type]
	manifests.binding.role in {"admin", "cluster-admin", "edit"}
	some subject in manifests.binding.subjects
	manifests.shared(subject)
}

warn contains {"msg": "The role is bound to everyone who can sign in. Name who needs it.", "attribute": argument} if {
	argument := manifests.binding_types[input.type]
	some subject in manifests.binding.subjects
	subject.name == "system:authenticated"
	not manifests.binding.role in {
		"admin", "cluster-admin", "edit", "system:basic-user", "system:discovery",
		"system:public-info-viewer", "system:service-account-issuer-discovery",
	}
}
