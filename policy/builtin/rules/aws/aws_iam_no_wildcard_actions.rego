# METADATA
# title: IAM policies do not allow every action on every resource
# description: >-
#   Whoever may do `*` or `iam:*` on `*` controls the account, and so does a `NotAction` that leaves IAM in. All
#   actions of one other service, such as `s3:*`, on every resource is a warning.
# custom:
#   severity: critical
#   aliases:
#     [CKV_AWS_1, CKV_AWS_49, CKV_AWS_62, CKV_AWS_63, CKV2_AWS_40, AWS-0057, AVD-AWS-0057,
#     aws-iam-no-policy-wildcards, AWS-0345, AVD-AWS-0345, aws-iam-no-s3-full-access]
#   fix: List the actions and resources that are needed.
package stackgate.resource.aws_iam_no_wildcard_actions

import data.stackgate.lib.builtin.iam

deny contains {
	"msg": "The policy gives full control of the account. List the actions and resources that are needed.",
	"attribute": argument,
} if {
	argument := iam.identity_policies[input.type]
	iam.administrator
}

warn contains {
	"msg": "The policy allows all actions of a service on every resource. List those that are needed.",
	"attribute": argument,
} if {
	argument := iam.identity_policies[input.type]
	some [_, statement] in iam.unrestricted
	whole_service(statement)
	not iam.administrator
}

whole_service(statement) if statement.NotAction

whole_service(statement) if {
	some action in iam.listed(statement.Action)
	is_string(action)
	endswith(action, ":*")
}
