# METADATA
# title: CloudFront serves only HTTPS
# description: Over HTTP, anyone on the path can read or change what viewers get.
# custom:
#   severity: high
#   aliases: [CKV_AWS_34, AWS-0012, AVD-AWS-0012, aws-cloudfront-enforce-https]
#   fix: Set `viewer_protocol_policy` to `redirect-to-https` or `https-only`.
package stackgate.resource.aws_cloudfront_https

deny contains {
	"msg": "Viewers may use HTTP. Set viewer_protocol_policy = \"redirect-to-https\".",
	"attribute": sprintf("%s[%d].viewer_protocol_policy", [block, index]),
	"set": "redirect-to-https",
} if {
	input.type in {"aws_cloudfront_distribution", "aws_cloudfront_multitenant_distribution"}
	some block in ["default_cache_behavior", "ordered_cache_behavior", "cache_behavior"]
	some index, behavior in input.after[block]
	behavior.viewer_protocol_policy == "allow-all"
}
