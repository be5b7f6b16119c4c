# METADATA
# title: Snapshots and images are not shared with everyone
# description: Any AWS account can copy a public snapshot or image and read all that is on it.
# custom:
#   severity: critical
#   aliases: [CKV_AWS_205, CKV_AWS_302, CKV_AWS_303]
#   fix: Share it with named accounts.
package stackgate.resource.aws_snapshot_not_public

import data.stackgate.lib.builtin.arguments

deny contains {
	"msg": "The snapshot is public. Remove \"all\" from shared_accounts.",
	"attribute": "shared_accounts",
} if {
	input.type in {
		"aws_db_cluster_snapshot",
		"aws_db_snapshot",
		"aws_db_snapshot_copy",
		"aws_rds_cluster_snapshot_copy",
	}
	"all" in input.after.shared_accounts
}

deny contains {"msg": "The image is public. Share it with named accounts instead.", "attribute": "group"} if {
	input.type == "aws_ami_launch_permission"
	input.after.group == "all"
}

deny contains {"msg": "The snapshot is public. Share it with named accounts instead.", "attribute": "account_id"} if {
	input.type == "aws_snapshot_create_volume_permission"
	input.after.account_id in {"all", "*"}
}

deny contains {"msg": "The image is public. Share it with named accounts instead.", "attribute": "distribution"} if {
	input.type == "aws_imagebuilder_distribution_configuration"
	some distribution in input.after.distribution
	"all" in distribution.ami_distribution_configuration[0].launch_permission[0].user_groups
}

deny contains {"msg": "The document is public. Share it with named accounts instead.", "attribute": "permissions"} if {
	input.type == "aws_ssm_document"
	input.after.permissions.account_ids in {"All", "all"}
}

warn contains arguments.finding("The account no longer blocks public sharing.", at, wanted) if {
	some at, wanted in blocks[input.type]
	arguments.is(at, "unblocked")
}

blocks := {
	"aws_ebs_snapshot_block_public_access": {"state": "block-all-sharing"},
	"aws_ec2_image_block_public_access": {"state": "block-new-sharing"},
}
