# METADATA
# title: IAM policies do not read every secret or object
# description: Such a policy turns one leaked credential into all of the account's data.
# custom:
#   level: advisory
#   severity: medium
#   aliases: [CKV_AWS_108, CKV_AWS_288]
#   fix: Name the buckets, secrets, parameters or tables in `Resource`.
package stackgate.resource.aws_iam_no_broad_data_access

import data.stackgate.lib.builtin.iam

deny contains {
	"msg": "The holder can read all of a service's data in the account. Name the resources.",
	"attribute": argument,
} if {
	argument := iam.identity_policies[input.type]
	some document in iam.held
	some statement in iam.unrestricted(document)
	some action in iam.among(statement, reads)
	not iam.forbids(document, action)
	not whole_service(statement, action)
}

reads := {"dynamodb:scan", "s3:getobject", "secretsmanager:getsecretvalue", "ssm:getparametersbypath"}

# aws_iam_no_wildcard_actions reports these.
whole_service(statement, action) if iam.includes(statement, concat("", [split(action, ":")[0], ":any"]))
