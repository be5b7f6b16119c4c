# METADATA
# title: Workload identity pools do not admit strangers
# description: >-
#   GitHub, GitLab and HCP Terraform give a token to anyone who signs up, so a provider with no condition lets all of
#   their users into the pool. So does a condition that tests only what they choose, such as a branch.
# custom:
#   severity: critical
#   aliases:
#     [CKV_GCP_118, CKV_GCP_125, GCP-0068, AVD-GCP-0068, google-iam-no-conditions-workload-identity-pool-provider]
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

trivial if {
	not names_owner
	input.after.attribute_condition != "false"

	# Every token passes a test that a claim is not empty.
	tests := regex.replace(input.after.attribute_condition, `[\w.]+\s*!=\s*(''|"")`, "")
	every name in regex.find_n(`\b(assertion|attribute|google)\b[.\w]*`, tests, -1) {
		chosen(object.get(input.after, ["attribute_mapping", name], name))
	}
}

# The usual conditions are settled by how they start, even if the owner's name is not known yet.
names_owner if {
	some source in ["assertion.", "attribute."]
	some claim in iam.shared_issuers["token.actions.githubusercontent.com"]
	some test in [" ==", "==", " in ", ".startsWith("]
	startswith(input.after.attribute_condition, concat("", [source, claim, test]))
}

chosen(name) if {
	[_, claim] := regex.find_all_string_submatch_n(`^assertion\.(\w+)[.\w]*$`, name, 1)[0]
	claim in iam.chosen_claims
}
