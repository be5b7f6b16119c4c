# METADATA
# title: S3 buckets keep old versions
# description: Without versioning, an object that is overwritten or deleted is gone.
# custom:
#   level: advisory
#   severity: low
#   aliases: [CKV_AWS_21, AWS-0090, AVD-AWS-0090, aws-s3-enable-versioning]
#   fix: Add an `aws_s3_bucket_versioning` with `status = "Enabled"` whose `bucket` refers to this resource.
package stackgate.resource.aws_s3_bucket_versioned

deny contains {"msg": "Versioning is off. Add an aws_s3_bucket_versioning with status = \"Enabled\"."} if {
	input.type == "aws_s3_bucket"
	not versioned
}

versioned if {
	some referrer in input.referrers
	referrer.type == "aws_s3_bucket_versioning"
	referrer.after.versioning_configuration[0].status == "Enabled"
}

versioned if input.after.versioning[0].enabled
