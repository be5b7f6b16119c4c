# METADATA
# title: Redshift clusters are encrypted
# description: Encryption covers the warehouse's disks and snapshots.
# custom:
#   severity: high
#   aliases: [CKV_AWS_64]
#   fix: Set `encrypted = true`.
package stackgate.resource.aws_redshift_encrypted

deny contains {"msg": "The cluster is not encrypted. Set encrypted = true.", "attribute": "encrypted", "set": true} if {
	input.type == "aws_redshift_cluster"
	input.after.encrypted in {false, "false"}
}
