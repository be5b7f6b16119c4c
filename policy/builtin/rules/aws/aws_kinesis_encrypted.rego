# METADATA
# title: Kinesis streams are encrypted
# description: A stream stores its records for up to a year, unencrypted by default.
# custom:
#   severity: high
#   aliases: [CKV_AWS_43, AWS-0064, AVD-AWS-0064, aws-kinesis-enable-in-transit-encryption]
#   fix: Set `encryption_type = "KMS"` and `kms_key_id`, which can be `alias/aws/kinesis`.
package stackgate.resource.aws_kinesis_encrypted

deny contains {
	"msg": "The stream is not encrypted. Set encryption_type = \"KMS\".",
	"attribute": "encryption_type",
} if {
	input.type == "aws_kinesis_stream"
	upper(object.get(input.after, "encryption_type", "NONE")) == "NONE"
}
