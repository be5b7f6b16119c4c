# METADATA
# title: AdministratorAccess is not attached
# description: >-
#   The managed policies `AdministratorAccess` and `IAMFullAccess` each give full control of the account. Those that
#   can take over other roles, such as `PowerUserAccess` and `AWSLambda_FullAccess`, are a warning.
# custom:
#   level: overridable
#   severity: high
#   aliases: [CKV_AWS_274, CKV2_AWS_56]
#   fix: Attach a policy that lists what is needed.
package stackgate.resource.aws_iam_no_administrator_access

import data.stackgate.lib.builtin.iam

deny contains {
	"msg": "This attaches full control of the account. Attach a narrower policy.",
	"attribute": argument,
} if {
	argument := attachments[input.type]
	some arn in iam.listed(input.after[argument])
	regex.match(`^arn:[^:]*:iam::aws:policy/(AdministratorAccess|IAMFullAccess)$`, arn)
}

warn contains {
	"msg": "PowerUserAccess controls every service but IAM. Attach a narrower policy.",
	"attribute": argument,
} if {
	argument := attachments[input.type]
	some arn in iam.listed(input.after[argument])
	regex.match(`^arn:[^:]*:iam::aws:policy/PowerUserAccess$`, arn)
}

warn contains {
	"msg": "This policy lets its holder take over other roles. Attach a narrower policy.",
	"attribute": argument,
} if {
	argument := attachments[input.type]
	some arn in iam.listed(input.after[argument])
	regex.match(escalating, arn)
}

attachments := {
	"aws_iam_group_policy_attachment": "policy_arn",
	"aws_iam_group_policy_attachments_exclusive": "policy_arns",
	"aws_iam_policy_attachment": "policy_arn",
	"aws_iam_role": "managed_policy_arns",
	"aws_iam_role_policy_attachment": "policy_arn",
	"aws_iam_role_policy_attachments_exclusive": "policy_arns",
	"aws_iam_user_policy_attachment": "policy_arn",
	"aws_iam_user_policy_attachments_exclusive": "policy_arns",
	"aws_ssoadmin_managed_policy_attachment": "managed_policy_arn",
	"aws_ssoadmin_managed_policy_attachments_exclusive": "managed_policy_arns",
}

escalating := concat("", [
	`^arn:[^:]*:iam::aws:policy/(AdministratorAccess-Amplify|AWSCloudFormationFullAccess|AWSLambda_?FullAccess|`,
	`AWSSSOMasterAccountAdministrator|AmazonEC2FullAccess|AmazonSSMFullAccess|job-function/SystemAdministrator|`,
	`SecretsManagerReadWrite)$`,
])
