# METADATA
# title: S3 buckets have a public access block
# description: >-
#   Buckets made before April 2023 have none by default, and Terraform only notices a change to one that it manages.
# custom:
#   level: advisory
#   severity: medium
#   aliases: [CKV2_AWS_6, AWS-0094, AVD-AWS-0094, aws-s3-specify-public-access-block]
#   fix: Add an `aws_s3_bucket_public_access_block` whose `bucket` refers to this resource.
package stackgate.resource.aws_s3_bucket_has_access_block

deny contains {"msg": "No public access block refers to this bucket. Add an aws_s3_bucket_public_access_block."} if {
	input.type == "aws_s3_bucket"
	not blocked
}

blocked if {
	some referrer in input.referrers
	referrer.type == "aws_s3_bucket_public_access_block"
}
