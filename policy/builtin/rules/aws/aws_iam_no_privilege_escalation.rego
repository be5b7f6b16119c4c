# METADATA
# title: IAM policies do not let their holder gain more
# description: >-
#   Whoever may edit or attach any policy, make credentials for any user, assume any role, pass any role to code of
#   their own, or change any running workload can become an administrator without ever being given `*`.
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
	some document in iam.held
	routes := escalation.routes(document)
	count(routes) > 0
	not iam.administers(document)
}
