# METADATA
# title: S3 ACLs grant nothing to the public
# description: >-
#   A public ACL lets anyone list or change the bucket. `authenticated-read` is public too, since it means any AWS
#   account.
# custom:
#   severity: critical
#   aliases:
#     [CKV_AWS_20, CKV_AWS_57, CKV_AWS_375, CKV2_AWS_43, AWS-0092, AVD-AWS-0092, aws-s3-no-public-access-with-acl]
#   fix: Remove the ACL. Serve public files through CloudFront with origin access control.
package stackgate.resource.aws_s3_acl_private

deny contains {
	"msg": "The ACL is public. Remove it, or set acl = \"private\".",
	"attribute": "acl",
	"set": "private",
} if {
	input.type in {
		"aws_s3_bucket",
		"aws_s3_bucket_acl",
		"aws_s3_bucket_object",
		"aws_s3_object",
		"aws_s3_object_copy",
	}
	input.after.acl in {"public-read", "public-read-write", "authenticated-read"}
}

deny contains {"msg": "The ACL has a grant to everyone. Remove that grant.", "attribute": "access_control_policy"} if {
	input.type == "aws_s3_bucket_acl"
	some grant in input.after.access_control_policy[0].grant
	contains(grant.grantee[0].uri, "/groups/global/")
}

deny contains {"msg": "The ACL has a grant to everyone. Remove that grant.", "attribute": "grant"} if {
	input.type in {"aws_s3_bucket", "aws_s3_object_copy"}
	some grant in input.after.grant
	contains(grant.uri, "/groups/global/")
}
