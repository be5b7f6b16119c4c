# METADATA
# title: OpenSearch domains require HTTPS
# description: Over HTTP, queries and credentials cross the network in the clear.
# custom:
#   severity: high
#   aliases: [CKV_AWS_83, AWS-0046, AVD-AWS-0046, aws-elasticsearch-enforce-https]
#   fix: Set `enforce_https = true` in `domain_endpoint_options`.
package stackgate.resource.aws_opensearch_https

deny contains {
	"msg": "The domain accepts HTTP. Set enforce_https = true.",
	"attribute": "domain_endpoint_options[0].enforce_https", "set": true,
} if {
	input.type in {"aws_opensearch_domain", "aws_elasticsearch_domain"}
	input.after.domain_endpoint_options[0].enforce_https == false
}
