# METADATA
# title: Nobody may act as every service account
# description: >-
#   Granted on a project, folder or organization, these roles give all the access of every service account in it.
#   Granted to a whole workload identity pool, they give one account to all that the pool admits.
# custom:
#   level: advisory
#   severity: high
#   aliases:
#     [CKV_GCP_41, CKV_GCP_44, CKV_GCP_45, CKV_GCP_49, GCP-0005, AVD-GCP-0005,
#     google-iam-no-folder-level-service-account-impersonation, GCP-0009, AVD-GCP-0009,
#     google-iam-no-org-level-service-account-impersonation, GCP-0011, AVD-GCP-0011,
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
	binding.role in {
		"roles/iam.serviceAccountOpenIdTokenCreator", "roles/iam.serviceAccountTokenCreator",
		"roles/iam.serviceAccountUser", "roles/iam.workloadIdentityUser",
	}
}

deny contains {
	"msg": "Every identity in the pool may act as this account. Name a subject or an attribute.",
	"attribute": bindings.argument,
} if {
	input.type in {
		"google_service_account_iam_binding",
		"google_service_account_iam_member",
		"google_service_account_iam_policy",
	}
	some binding in bindings.granted
	binding.role in {"roles/iam.serviceAccountTokenCreator", "roles/iam.workloadIdentityUser"}
	some member in binding.members
	startswith(member, "principalSet://")
	endswith(member, "/*")
}
