# METADATA
# title: OpenSearch domains are encrypted
# description: Indexes hold copies of logs and records, and encryption is off by default.
# custom:
#   severity: high
#   aliases: [CKV_AWS_5, AWS-0048, AVD-AWS-0048, aws-elasticsearch-enable-domain-encryption]
#   fix: Set `enabled = true` in `encrypt_at_rest`.
package stackgate.resource.aws_opensearch_encrypted

deny contains {
	"msg": "The domain is not encrypted at rest. Set enabled = true.",
	"attribute": "encrypt_at_rest[0].enabled", "set": true,
} if {
	input.type in {"aws_opensearch_domain", "aws_elasticsearch_domain"}
	not input.after.encrypt_at_rest[0].enabled
}
