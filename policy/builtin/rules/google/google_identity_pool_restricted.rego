# METADATA
# title: Workload identity pools do not admit strangers
# description: >-
#   GitHub, GitLab and HCP Terraform give a token to anyone who signs up, so a provider with no condition lets all of
#   their users into the pool.
# custom:
#   severity: critical
#   aliases: [CKV_GCP_118, GCP-0068, AVD-GCP-0068, google-iam-no-conditions-workload-identity-pool-provider]
#   fix: Set `attribute_condition`, such as `assertion.repository_owner_id == '123'`.
package stackgate.resource.google_identity_pool_restricted

import data.stackgate.lib.builtin.arguments
import data.stackgate.lib.builtin.iam

deny contains {
	"msg": "Any user of the issuer can sign in. Set an attribute_condition that names yours.",
	"attribute": "attribute_condition",
} if {
	input.type == "google_iam_workload_identity_pool_provider"
	trim_suffix(trim_prefix(input.after.oidc[0].issuer_uri, "https://"), "/") in object.keys(iam.shared_issuers)
	not input.after.disabled
	not conditional
}

conditional if {
	arguments.given("attribute_condition")
	not trivial
}

trivial if input.after.attribute_condition == "true"
