# METADATA
# title: Databases have deletion protection
# description: It makes AWS refuse a delete, whether from Terraform, the console or a script.
# custom:
#   level: advisory
#   severity: low
#   aliases:
#     [CKV_AWS_139, CKV_AWS_293, CKV2_AWS_58, AWS-0177, AVD-AWS-0177, aws-rds-enable-deletion-protection, AWS-0343,
#     AVD-AWS-0343, aws-rds-enable-cluster-deletion-protection]
#   fix: Set `deletion_protection = true`.
package stackgate.resource.aws_database_deletion_protection

import data.stackgate.lib.builtin.arguments

deny contains {
	"msg": "One call can delete the database. Set deletion_protection = true.",
	"attribute": "deletion_protection", "set": true,
} if {
	input.type in {"aws_db_instance", "aws_docdb_cluster", "aws_neptune_cluster", "aws_rds_cluster"}
	not input.after.deletion_protection
	not arguments.given("replicate_source_db")
}
