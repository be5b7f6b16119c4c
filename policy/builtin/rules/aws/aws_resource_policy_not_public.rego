# METADATA
# title: Resource policies do not allow everyone
# description: >-
#   A statement that allows the principal `*` opens the bucket, queue, key or secret to every AWS account, unless a
#   condition says who or where the caller is, or another statement denies everyone else.
# custom:
#   level: overridable
#   severity: critical
#   aliases:
#     [CKV_AWS_32, CKV_AWS_33, CKV_AWS_70, CKV_AWS_123, CKV_AWS_167, CKV_AWS_168, CKV_AWS_169, CKV_AWS_283,
#     CKV_AWS_387, AWS-0032, AVD-AWS-0032, aws-ecr-no-public-access]
#   fix: Name the principals, or add a condition such as `aws:PrincipalOrgID` or `aws:SourceArn`.
package stackgate.resource.aws_resource_policy_not_public

import data.stackgate.lib.builtin.arguments
import data.stackgate.lib.builtin.iam

deny contains {
	"msg": "The policy allows everyone. Name the principals, or add a condition.",
	"attribute": argument,
} if {
	argument := iam.resource_policies[input.type]
	not input.type in {"aws_elasticsearch_domain", "aws_opensearch_domain"}
	iam.public(arguments.value(argument))
}

deny contains {
	"msg": "The policy allows everyone. Name the principals, or put the domain in a VPC.",
	"attribute": "access_policies",
} if {
	input.type in {"aws_elasticsearch_domain", "aws_opensearch_domain"}
	not input.after.vpc_options[0]
	iam.public(input.after.access_policies)
}

deny contains {
	"msg": "Any AWS account is allowed. Name the principal, or add a condition.",
	"attribute": "principal",
} if {
	input.type == "aws_cloudwatch_event_permission"
	input.after.principal == "*"
	not input.after.condition[0]
}

deny contains {
	"msg": "Any AWS account can connect. Name the principals, or set acceptance_required = true.",
	"attribute": "allowed_principals",
} if {
	input.type == "aws_vpc_endpoint_service"
	"*" in input.after.allowed_principals
	not input.after.acceptance_required
}

deny contains {"msg": "Anyone can push images. Name the principals who may.", "attribute": "policy"} if {
	input.type == "aws_ecrpublic_repository_policy"
	some statement in iam.allows(input.after.policy)
	iam.everyone(statement)
	iam.includes(statement, "ecr-public:putimage")
	not iam.narrowed(statement)
}
