# METADATA
# title: The organization's safeguards are not turned off
# description: These constraints prevent public data, stray keys and open consoles, whatever other mistakes are made.
# custom:
#   level: advisory
#   severity: medium
#   fix: Enforce the constraint, or lift it only for resources with a tag.
package stackgate.resource.google_safeguards_on

import data.stackgate.lib.builtin.arguments

deny contains arguments.finding("A safeguard is off.", "boolean_policy.enforced", true) if {
	input.type in {
		"google_folder_organization_policy",
		"google_organization_policy",
		"google_project_organization_policy",
	}
	strings.any_suffix_match(input.after.constraint, constraints)
	input.after.boolean_policy[0].enforced == false
}

deny contains {"msg": "A safeguard is off. Set enforce = \"TRUE\".", "attribute": "spec"} if {
	input.type == "google_org_policy_policy"
	strings.any_suffix_match(input.after.name, constraints)
	some rule in input.after.spec[0].rules
	arguments.off(rule.enforce)
	not rule.condition[0]
}

constraints := [
	"compute.disableSerialPortAccess", "compute.requireOsLogin", "iam.automaticIamGrantsForDefaultServiceAccounts",
	"iam.disableServiceAccountKeyCreation", "iam.disableServiceAccountKeyUpload", "sql.restrictAuthorizedNetworks",
	"sql.restrictPublicIp", "storage.publicAccessPrevention", "storage.uniformBucketLevelAccess",
]
