# METADATA
# title: RDS, DocumentDB and Neptune databases are encrypted
# description: >-
#   Encryption covers the storage, backups and snapshots, and cannot be turned on later without a restore. Replicas
#   and restores inherit it, and Aurora Serverless v1 always has it.
# custom:
#   severity: high
#   aliases:
#     [CKV_AWS_16, CKV_AWS_44, CKV_AWS_74, CKV_AWS_96, CKV_AWS_140, CKV_AWS_292, AWS-0021, AVD-AWS-0021,
#     aws-documentdb-enable-storage-encryption, AWS-0076, AVD-AWS-0076, aws-neptune-enable-storage-encryption,
#     AWS-0079, AVD-AWS-0079, aws-rds-encrypt-cluster-storage-data, AWS-0080, AVD-AWS-0080,
#     aws-rds-encrypt-instance-storage-data]
#   fix: Set `storage_encrypted = true`.
package stackgate.resource.aws_database_encrypted

import data.stackgate.lib.builtin.arguments

deny contains {
	"msg": "The database is not encrypted. Set storage_encrypted = true.",
	"attribute": "storage_encrypted", "set": true,
} if {
	input.type in {"aws_db_instance", "aws_docdb_cluster", "aws_neptune_cluster", "aws_rds_cluster"}
	not input.after.storage_encrypted
	not inherits
}

deny contains {
	"msg": "The global database is not encrypted. Set storage_encrypted = true.",
	"attribute": "storage_encrypted", "set": true,
} if {
	input.type in {"aws_docdb_global_cluster", "aws_neptune_global_cluster", "aws_rds_global_cluster"}
	not input.after.storage_encrypted
	object.get(input.after, "source_db_cluster_identifier", "") == ""
}

inherits if {
	some source in ["replicate_source_db", "replication_source_identifier", "global_cluster_identifier"]
	arguments.given(source)
}

inherits if input.after.snapshot_identifier != ""

inherits if input.after.restore_to_point_in_time[0]

inherits if input.after.engine_mode == "serverless"
