# METADATA
# title: EBS volumes are encrypted
# description: >-
#   Anyone who gets hold of an unencrypted volume or its snapshots can read them. A volume made from a snapshot
#   inherits its encryption.
# custom:
#   severity: high
#   aliases: [CKV_AWS_3, AWS-0026, AVD-AWS-0026, aws-ec2-enable-volume-encryption]
#   fix: Set `encrypted = true`.
package stackgate.resource.aws_ebs_volume_encrypted

deny contains {"msg": "The volume is not encrypted. Set encrypted = true.", "attribute": "encrypted", "set": true} if {
	input.type == "aws_ebs_volume"
	not input.after.encrypted
	not inherits
}

inherits if {
	input.after.snapshot_id != ""
	object.get(input.after, "encrypted", true)
}
