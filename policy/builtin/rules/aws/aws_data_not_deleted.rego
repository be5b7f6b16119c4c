# METADATA
# title: AWS resources that hold data are not deleted or replaced
# description: >-
#   Deleting a database, disk, bucket or key loses what it holds, and a replacement starts with an empty one.
#   Neither can be undone by reverting the commit.
# custom:
#   level: overridable
#   actions: [delete]
#   severity: high
#   fix: >-
#     After a rename, add a `moved` block. To stop managing the resource, use a `removed` block with `destroy =
#     false`. If the data should go, check its backup and get the finding approved or waived.
package stackgate.resource.aws_data_not_deleted

import data.stackgate.lib.builtin.deletion

deny contains {"msg": deletion.message} if {
	input.type in {
		"aws_backup_vault",
		"aws_cognito_user_pool",
		"aws_db_instance",
		"aws_docdb_cluster",
		"aws_dynamodb_table",
		"aws_ebs_volume",
		"aws_ecr_repository",
		"aws_efs_file_system",
		"aws_elasticache_replication_group",
		"aws_elasticsearch_domain",
		"aws_fsx_lustre_file_system",
		"aws_fsx_ontap_file_system",
		"aws_fsx_openzfs_file_system",
		"aws_fsx_windows_file_system",
		"aws_glacier_vault",
		"aws_keyspaces_table",
		"aws_kinesis_stream",
		"aws_kms_key",
		"aws_memorydb_cluster",
		"aws_msk_cluster",
		"aws_neptune_cluster",
		"aws_opensearch_domain",
		"aws_rds_cluster",
		"aws_redshift_cluster",
		"aws_redshiftserverless_namespace",
		"aws_s3_bucket",
		"aws_secretsmanager_secret",
		"aws_timestreamwrite_table",
	}
	not deletion.replica("replicate_source_db")
}
