# METADATA
# title: Databases and brokers have no public address
# description: With a public address, only a security group stands between the data and the internet.
# custom:
#   severity: high
#   aliases:
#     [CKV_AWS_17, CKV_AWS_69, CKV_AWS_87, CKV_AWS_89, CKV_AWS_102, CKV_AWS_291, AWS-0072, AVD-AWS-0072,
#     aws-mq-no-public-access, AWS-0180, AVD-AWS-0180, aws-rds-enable-public-access]
#   fix: Set `publicly_accessible = false`.
package stackgate.resource.aws_database_not_public

deny contains {
	"msg": "It has a public address. Set publicly_accessible = false.",
	"attribute": "publicly_accessible", "set": false,
} if {
	input.type in {
		"aws_db_instance",
		"aws_dms_replication_instance",
		"aws_lightsail_database",
		"aws_m2_environment",
		"aws_mq_broker",
		"aws_neptune_cluster_instance",
		"aws_rds_cluster_instance",
		"aws_rds_shard_group",
		"aws_redshift_cluster",
		"aws_redshiftserverless_workgroup",
		"aws_timestreaminfluxdb_db_cluster",
		"aws_timestreaminfluxdb_db_instance",
	}
	input.after.publicly_accessible == true
}

deny contains {
	"msg": "The brokers have public addresses. Set type = \"DISABLED\" in public_access.",
	"attribute": "broker_node_group_info[0].connectivity_info[0].public_access[0].type",
	"set": "DISABLED",
} if {
	input.type == "aws_msk_cluster"
	input.after.broker_node_group_info[0].connectivity_info[0].public_access[0].type == "SERVICE_PROVIDED_EIPS"
}

warn contains {
	"msg": "The collection can be reached from the internet. List SourceVPCEs instead of AllowFromPublic.",
	"attribute": "policy",
} if {
	input.type == "aws_opensearchserverless_security_policy"
	input.after.type == "network"
	json.is_valid(input.after.policy)
	some access in json.unmarshal(input.after.policy)
	access.AllowFromPublic == true
}
