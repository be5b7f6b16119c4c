# METADATA
# title: ElastiCache groups are encrypted at rest
# description: >-
#   Caches hold sessions and copies of records, which reach disk in backups and swap. Valkey is encrypted by
#   default, and a member of a global group inherits the setting.
# custom:
#   severity: high
#   aliases: [CKV_AWS_29, AWS-0045, AVD-AWS-0045, aws-elasticache-enable-at-rest-encryption]
#   fix: Set `at_rest_encryption_enabled = true`.
package stackgate.resource.aws_elasticache_encrypted

deny contains {
	"msg": "The cache is not encrypted. Set at_rest_encryption_enabled = true.",
	"attribute": "at_rest_encryption_enabled", "set": true,
} if {
	input.type == "aws_elasticache_replication_group"
	not encrypted
}

encrypted if input.after.at_rest_encryption_enabled in {true, "true"}

encrypted if input.after.global_replication_group_id != ""

encrypted if {
	input.after.engine == "valkey"
	not "at_rest_encryption_enabled" in object.keys(input.after)
}
