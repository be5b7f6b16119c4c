# METADATA
# title: CloudTrail trails are recording
# description: A stopped trail leaves no record of what is done in the account.
# custom:
#   severity: high
#   aliases: [CKV_AWS_251]
#   fix: Set `enable_logging = true`.
package stackgate.resource.aws_cloudtrail_logging

deny contains {
	"msg": "The trail is stopped. Set enable_logging = true.",
	"attribute": "enable_logging",
	"set": true,
} if {
	input.type == "aws_cloudtrail"
	input.after.enable_logging == false
}
