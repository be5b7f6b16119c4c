# METADATA
# title: Nobody may act as every service account
# description: >-
#   Granted on a project, folder or organization, these roles give all the access of every service account in it.
# custom:
#   level: advisory
#   severity: high
#   aliases:
#     [CKV_GCP_41, GCP-0005, AVD-GCP-0005, google-iam-no-folder-level-service-account-impersonation, GCP-0009,
#     AVD-GCP-0009, google-iam-no-org-level-service-account-impersonation, GCP-0011, AVD-GCP-0011,
#     google-iam-no-project-level-service-account-impersonation]
#   fix: Grant the role on one account, with `google_service_account_iam_member`.
package stackgate.resource.google_iam_no_broad_impersonation

import data.stackgate.lib.builtin.bindings

deny contains {
	"msg": "This allows acting as every service account here. Grant it on one account.",
	"attribute": bindings.role_attribute,
} if {
	input.type in bindings.broad_types
	some binding in bindings.granted
	binding.role in {"roles/iam.serviceAccountTokenCreator", "roles/iam.serviceAccountUser"}
}
