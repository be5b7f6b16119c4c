# METADATA
# title: CloudFront requires TLS 1.2
# description: >-
#   TLS 1.0 and 1.1 have known weaknesses and were withdrawn in 2021. With CloudFront's own certificate there is no
#   choice, so that passes.
# custom:
#   level: advisory
#   severity: medium
#   aliases: [CKV_AWS_174, AWS-0013, AVD-AWS-0013, aws-cloudfront-use-secure-tls-policy]
#   fix: Set `minimum_protocol_version = "TLSv1.2_2021"` in `viewer_certificate`.
package stackgate.resource.aws_cloudfront_modern_tls

deny contains {
	"msg": "Viewers may use TLS 1.0 or 1.1. Set minimum_protocol_version = \"TLSv1.2_2021\".",
	"attribute": "viewer_certificate[0].minimum_protocol_version", "set": "TLSv1.2_2021",
} if {
	input.type in {"aws_cloudfront_distribution", "aws_cloudfront_multitenant_distribution"}
	some certificate in input.after.viewer_certificate
	not certificate.cloudfront_default_certificate
	object.get(certificate, "minimum_protocol_version", "TLSv1") in {"SSLv3", "TLSv1", "TLSv1_2016", "TLSv1.1_2016"}
}
