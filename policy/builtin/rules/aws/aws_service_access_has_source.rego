# METADATA
# title: AWS services are let in only for your own resources
# description: >-
#   A service principal is the same for every customer. With no source, a stranger's bucket, topic, API or
#   distribution can use the grant. Services that only deliver logs or events to a resource are a warning.
# custom:
#   level: overridable
#   severity: high
#   aliases: [CKV_AWS_364, AWS-0067, AVD-AWS-0067, aws-lambda-restrict-source-arn]
#   fix: Set `source_arn` or `source_account`. In a policy, add a condition on `aws:SourceArn` or `aws:SourceAccount`.
package stackgate.resource.aws_service_access_has_source

import data.stackgate.lib.builtin.iam

deny contains {
	"msg": "Any account's resources can invoke the function. Set source_arn or source_account.",
	"attribute": "principal",
} if {
	input.type == "aws_lambda_permission"
	unsourced
	some service in ["apigateway", "cloudfront", "elasticloadbalancing", "iot", "s3", "ses", "sns"]
	startswith(input.after.principal, concat(".", [service, "amazonaws."]))
}

deny contains {
	"msg": "Any account's distribution can read this. Add a condition on aws:SourceArn.",
	"attribute": "policy",
} if {
	input.type in {"aws_s3_bucket", "aws_s3_bucket_policy"}
	"cloudfront" in iam.services(input.after.policy, ["cloudfront"])
}

warn contains {
	"msg": "Other accounts' resources may be able to invoke the function. Set source_arn or source_account.",
	"attribute": "principal",
} if {
	input.type == "aws_lambda_permission"
	unsourced
	some service in ["cognito-idp", "config", "events", "logs", "secretsmanager"]
	startswith(input.after.principal, concat("", [service, "."]))
}

warn contains {
	"msg": "A service may write here for any account. Add a condition on aws:SourceArn or aws:SourceAccount.",
	"attribute": "policy",
} if {
	input.type in {
		"aws_s3_bucket",
		"aws_s3_bucket_policy",
		"aws_sns_topic",
		"aws_sns_topic_policy",
		"aws_sqs_queue",
		"aws_sqs_queue_policy",
	}
	count(iam.services(input.after.policy, ["cloudtrail", "cloudwatch", "config", "s3", "ses", "sns"])) > 0
}

unsourced if not iam.lambda_source
