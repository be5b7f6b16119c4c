# METADATA
# title: ECR tags cannot be moved
# description: Whoever can push can otherwise change what a deployed tag runs.
# custom:
#   level: advisory
#   severity: low
#   aliases: [CKV_AWS_51, AWS-0031, AVD-AWS-0031, aws-ecr-enforce-immutable-repository]
#   fix: Set `image_tag_mutability = "IMMUTABLE"`.
package stackgate.resource.aws_ecr_tags_immutable

deny contains {
	"msg": "Tags can be overwritten. Set image_tag_mutability = \"IMMUTABLE\".",
	"attribute": "image_tag_mutability", "set": "IMMUTABLE",
} if {
	input.type == "aws_ecr_repository"
	object.get(input.after, "image_tag_mutability", "MUTABLE") == "MUTABLE"
}
