# METADATA
# title: SQS queues are encrypted
# description: New queues are encrypted at no cost unless that is turned off.
# custom:
#   severity: medium
#   aliases: [CKV_AWS_27, AWS-0096, AVD-AWS-0096, aws-sqs-enable-queue-encryption]
#   fix: Set `sqs_managed_sse_enabled = true`.
package stackgate.resource.aws_sqs_encrypted

import data.stackgate.lib.builtin.arguments

deny contains {
	"msg": "The queue is not encrypted. Set sqs_managed_sse_enabled = true.",
	"attribute": "sqs_managed_sse_enabled", "set": true,
} if {
	input.type == "aws_sqs_queue"
	input.after.sqs_managed_sse_enabled == false
	not arguments.given("kms_master_key_id")
}
