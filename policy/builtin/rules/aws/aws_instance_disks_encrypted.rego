# METADATA
# title: Instances' disks are encrypted
# description: >-
#   Anyone who gets hold of an unencrypted disk or its snapshots can read them. A disk that says nothing depends on
#   the image and the account's default, so that is a warning.
# custom:
#   severity: high
#   aliases:
#     [CKV_AWS_8, AWS-0008, AVD-AWS-0008, aws-ec2-enable-launch-config-at-rest-encryption, AWS-0131, AVD-AWS-0131,
#     aws-ec2-enable-at-rest-encryption]
#   fix: Set `encrypted = true` in each block device.
package stackgate.resource.aws_instance_disks_encrypted

deny contains {
	"msg": "A disk is not encrypted. Set encrypted = true.",
	"attribute": "root_block_device[0].encrypted",
	"set": true,
} if {
	input.type in {"aws_instance", "aws_launch_configuration", "aws_spot_instance_request"}
	input.after.root_block_device[0].encrypted == false
}

deny contains {
	"msg": "A disk is not encrypted. Set encrypted = true.",
	"attribute": sprintf("ebs_block_device[%d].encrypted", [index]),
	"set": true,
} if {
	input.type in {"aws_instance", "aws_launch_configuration", "aws_spot_instance_request"}
	some index, disk in input.after.ebs_block_device
	disk.encrypted == false
}

deny contains {
	"msg": "A disk is not encrypted. Set encrypted = true.",
	"attribute": sprintf("block_device_mappings[%d].ebs.encrypted", [index]),
	"set": true,
} if {
	input.type == "aws_launch_template"
	some index, mapping in input.after.block_device_mappings
	mapping.ebs[0].encrypted in {false, "false"}
}

deny contains {"msg": "A disk is not encrypted. Set encrypted = true.", "attribute": "launch_specification"} if {
	input.type == "aws_spot_fleet_request"
	some launch in input.after.launch_specification
	some disks in [object.get(launch, "root_block_device", []), object.get(launch, "ebs_block_device", [])]
	some disk in disks
	disk.encrypted == false
}

deny contains {"msg": "A disk is not encrypted. Set encrypted = true.", "attribute": "block_device_mapping"} if {
	input.type == "aws_imagebuilder_image_recipe"
	some mapping in input.after.block_device_mapping
	mapping.ebs[0].encrypted in {false, "false"}
}

warn contains {
	"msg": "The root disk may be unencrypted. Set encrypted = true in root_block_device.",
	"attribute": "root_block_device[0].encrypted",
	"set": true,
} if {
	input.type in {"aws_instance", "aws_launch_configuration", "aws_spot_instance_request"}
	not input.after.launch_template[0]
	not stated
}

warn contains {
	"msg": "A data disk may be unencrypted. Set encrypted = true in ebs_block_device.",
	"attribute": "ebs_block_device",
} if {
	input.type in {"aws_instance", "aws_launch_configuration", "aws_spot_instance_request"}
	some disk in input.after.ebs_block_device
	silent(disk)
}

warn contains {
	"msg": "A disk may be unencrypted. Set encrypted = true in ebs.",
	"attribute": "block_device_mappings",
} if {
	input.type == "aws_launch_template"
	some mapping in input.after.block_device_mappings
	silent(mapping.ebs[0])
}

stated if is_boolean(input.after.root_block_device[0].encrypted)

silent(disk) if {
	object.get(disk, "encrypted", "") == ""
	object.get(disk, "snapshot_id", "") == ""
}
