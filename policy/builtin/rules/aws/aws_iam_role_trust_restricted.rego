# METADATA
# title: IAM roles cannot be assumed by strangers
# description: >-
#   A trust policy that allows `*` lets any AWS account assume the role, also with MFA or an external id. One that
#   trusts a shared identity provider, such as GitHub, GitLab, HCP Terraform, Cognito or Google, without naming an
#   owner lets all of its users do so.
# custom:
#   severity: critical
#   aliases: [CKV_AWS_60, CKV_AWS_358, CKV_AWS_393]
#   fix: >-
#     Name the principals. For GitHub, add a condition on `token.actions.githubusercontent.com:sub`, such as
#     `repo:my-org/my-repo:*`.
package stackgate.resource.aws_iam_role_trust_restricted

import data.stackgate.lib.builtin.iam

deny contains {
	"msg": "Any AWS account can assume this role. Name the principals, or add a condition.",
	"attribute": "assume_role_policy",
} if {
	input.type == "aws_iam_role"
	iam.public(input.after.assume_role_policy)
}

deny contains {
	"msg": "Any GitHub repository can assume this role. Add a condition on the sub claim.",
	"attribute": "assume_role_policy",
} if {
	input.type == "aws_iam_role"
	github in issuers
}

deny contains {
	"msg": sprintf("Any user of %s can assume this role. Add a condition that names yours.", [issuer]),
	"attribute": "assume_role_policy",
} if {
	input.type == "aws_iam_role"
	some issuer in issuers
	issuer != github
}

github := "token.actions.githubusercontent.com"

issuers := iam.open_issuers(input.after.assume_role_policy)
