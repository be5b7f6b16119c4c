# METADATA
# title: S3 public access blocks have all four settings on
# description: >-
#   Each setting is off unless it is set, so a partial block removes protection that a new bucket has by default.
# custom:
#   level: overridable
#   severity: high
#   aliases:
#     [CKV_AWS_53, CKV_AWS_54, CKV_AWS_55, CKV_AWS_56, CKV_AWS_392, AWS-0086, AVD-AWS-0086, aws-s3-block-public-acls,
#     AWS-0087, AVD-AWS-0087, aws-s3-block-public-policy, AWS-0091, AVD-AWS-0091, aws-s3-ignore-public-acls, AWS-0093,
#     AVD-AWS-0093, aws-s3-no-public-buckets]
#   fix: Set `block_public_acls`, `block_public_policy`, `ignore_public_acls` and `restrict_public_buckets` to `true`.
package stackgate.resource.aws_s3_access_block_complete

import data.stackgate.lib.builtin.arguments

deny contains {
	"msg": sprintf("Public access is not fully blocked. Set %s = true.", [setting]),
	"attribute": setting,
	"set": true,
} if {
	input.type in {"aws_s3_bucket_public_access_block", "aws_s3_account_public_access_block"}
	some setting in ["block_public_acls", "block_public_policy", "ignore_public_acls", "restrict_public_buckets"]
	not input.after[setting]
}

deny contains arguments.finding("Public access is not fully blocked.", at, wanted) if {
	some at, wanted in access_points[input.type]
	arguments.value(at) != wanted
}

access_points := {
	"aws_s3_access_point": {
		"public_access_block_configuration.block_public_acls": true,
		"public_access_block_configuration.block_public_policy": true,
		"public_access_block_configuration.ignore_public_acls": true,
		"public_access_block_configuration.restrict_public_buckets": true,
	},
	"aws_s3control_multi_region_access_point": {
		"details.public_access_block.block_public_acls": true,
		"details.public_access_block.block_public_policy": true,
		"details.public_access_block.ignore_public_acls": true,
		"details.public_access_block.restrict_public_buckets": true,
	},
}
