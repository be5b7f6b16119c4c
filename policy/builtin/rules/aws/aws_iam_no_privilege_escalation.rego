# METADATA
# title: IAM policies do not let their holder gain more
# description: >-
#   Whoever may edit or attach any policy or their own, make credentials for any user, assume any role, pass any role
#   to code of their own, or change any running workload can become an administrator without ever being given `*`.
#   These are warnings: editing the policies of other, named identities, passing any role with nothing to launch,
#   starting any build, and reading every secret.
# custom:
#   level: overridable
#   severity: high
#   aliases: [CKV_AWS_110, CKV_AWS_286, AWS-0342, AVD-AWS-0342, aws-iam-filter-passrole-access]
#   fix: >-
#     Name the roles, users, policies or workloads in `Resource`, or require a boundary with
#     `iam:PermissionsBoundary`.
package stackgate.resource.aws_iam_no_privilege_escalation

import data.stackgate.lib.builtin.escalation
import data.stackgate.lib.builtin.iam

deny contains {
	"msg": sprintf("The holder can gain other rights than these, through %s. Name the resources.", [min(routes)]),
	"attribute": argument,
} if {
	argument := iam.identity_policies[input.type]
	routes := escalation.routes
	count(routes) > 0

	# aws_iam_no_wildcard_actions reports an administrator.
	not iam.administrator
}

warn contains {
	"msg": "The holder can give any rights to the identities that this names. Require a permissions boundary.",
	"attribute": argument,
} if {
	argument := iam.identity_policies[input.type]
	some [document, statement] in escalation.suspects
	count(iam.usable(document, statement, escalation.edits)) > 0
	not escalation.service_linked(statement)
	count(escalation.routes) == 0
}

warn contains {
	"msg": "The holder can run its own commands under any build project's role. Name the projects.",
	"attribute": argument,
} if {
	argument := iam.identity_policies[input.type]
	some [document, statement] in escalation.suspects
	iam.everywhere(statement)
	count(iam.usable(document, statement, escalation.builds)) > 0
	count(escalation.routes) == 0
}

warn contains {
	"msg": "The holder can pass any role, so any right to launch something gives it that role. Name the roles.",
	"attribute": argument,
} if {
	argument := iam.identity_policies[input.type]
	some [document, statement] in iam.grants
	iam.may_include(statement, " iam:passrole")
	escalation.every_one(statement, "role")
	"*" in escalation.passes_any_role_to(document)
	count(escalation.routes) == 0
}

warn contains {
	"msg": "The holder can read every secret, and so use the credentials in them. Name the secrets.",
	"attribute": argument,
} if {
	argument := iam.identity_policies[input.type]
	some [document, statement] in escalation.suspects
	iam.everywhere(statement)
	count(iam.usable(document, statement, {"secretsmanager:getsecretvalue"})) > 0
	count(escalation.routes) == 0
}

warn contains {
	"msg": sprintf("Users can set their own %s. Remove it from write_attributes.", [name]),
	"attribute": "write_attributes",
} if {
	input.type == "aws_cognito_user_pool_client"
	some name in input.after.write_attributes
	regex.match(`(?i)^custom:((is_?)?admin|(user_?)?roles?|permissions)$`, name)
}
