# METADATA
# title: DynamoDB tables have point-in-time recovery
# description: Without it, a bad write or delete cannot be undone.
# custom:
#   level: advisory
#   severity: low
#   aliases: [CKV_AWS_28, AWS-0024, AVD-AWS-0024, aws-dynamodb-enable-recovery]
#   fix: Set `enabled = true` in `point_in_time_recovery`.
package stackgate.resource.aws_dynamodb_recoverable

deny contains {
	"msg": "Point-in-time recovery is off. Set enabled = true.",
	"attribute": "point_in_time_recovery[0].enabled", "set": true,
} if {
	input.type == "aws_dynamodb_table"
	not input.after.point_in_time_recovery[0].enabled
}
