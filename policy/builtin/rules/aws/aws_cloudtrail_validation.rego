# METADATA
# title: CloudTrail logs can be verified
# description: Without digest files, nobody can tell whether a log was changed or removed.
# custom:
#   level: advisory
#   severity: low
#   aliases: [CKV_AWS_36, AWS-0016, AVD-AWS-0016, aws-cloudtrail-enable-log-validation]
#   fix: Set `enable_log_file_validation = true`.
package stackgate.resource.aws_cloudtrail_validation

deny contains {
	"msg": "Logs cannot be verified. Set enable_log_file_validation = true.",
	"attribute": "enable_log_file_validation", "set": true,
} if {
	input.type == "aws_cloudtrail"
	not input.after.enable_log_file_validation
}
