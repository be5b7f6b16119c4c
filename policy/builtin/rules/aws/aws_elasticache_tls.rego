# METADATA
# title: ElastiCache groups and Memcached clusters use TLS
# description: Without TLS, cached data crosses the network in the clear and clients cannot use a password.
# custom:
#   level: advisory
#   severity: medium
#   aliases: [CKV_AWS_30, AWS-0051, AVD-AWS-0051, aws-elasticache-enable-in-transit-encryption]
#   fix: Set `transit_encryption_enabled = true`.
package stackgate.resource.aws_elasticache_tls

deny contains {
	"msg": "Traffic is not encrypted. Set transit_encryption_enabled = true.",
	"attribute": "transit_encryption_enabled", "set": true,
} if {
	input.type == "aws_elasticache_replication_group"
	not input.after.transit_encryption_enabled
	object.get(input.after, "global_replication_group_id", "") == ""
}

deny contains {
	"msg": "Clients may still connect in the clear. Set transit_encryption_mode = \"required\".",
	"attribute": "transit_encryption_mode", "set": "required",
} if {
	input.type == "aws_elasticache_replication_group"
	input.after.transit_encryption_mode == "preferred"
}

deny contains {
	"msg": "Traffic is not encrypted. Set transit_encryption_enabled = true.",
	"attribute": "transit_encryption_enabled", "set": true,
} if {
	input.type == "aws_elasticache_cluster"
	input.after.engine == "memcached"
	not input.after.transit_encryption_enabled
}

deny contains {"msg": "Traffic is not encrypted. Use an aws_elasticache_replication_group with TLS."} if {
	input.type == "aws_elasticache_cluster"
	input.after.engine == "redis"
	not input.after.transit_encryption_enabled
	object.get(input.after, "replication_group_id", "") == ""
}
