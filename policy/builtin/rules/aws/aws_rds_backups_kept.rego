# METADATA
# title: RDS instances keep backups
# description: With a retention of 0 there are no automatic backups and no point-in-time recovery.
# custom:
#   level: advisory
#   severity: medium
#   aliases: [CKV_AWS_133, AWS-0077, AVD-AWS-0077, aws-rds-specify-backup-retention]
#   fix: Set `backup_retention_period` to 7 or more.
package stackgate.resource.aws_rds_backups_kept

import data.stackgate.lib.builtin.arguments

deny contains {
	"msg": "Backups are off. Set backup_retention_period to 7 or more.",
	"attribute": "backup_retention_period", "set": 7,
} if {
	input.type == "aws_db_instance"
	object.get(input.after, "backup_retention_period", 0) == 0
	not arguments.given("replicate_source_db")
}
