# METADATA
# title: EFS file systems are encrypted
# description: Encryption is off by default, and turning it on later replaces the file system.
# custom:
#   severity: high
#   aliases: [CKV_AWS_42, AWS-0037, AVD-AWS-0037, aws-efs-enable-at-rest-encryption]
#   fix: Set `encrypted = true`.
package stackgate.resource.aws_efs_encrypted

deny contains {
	"msg": "The file system is not encrypted. Set encrypted = true.",
	"attribute": "encrypted",
	"set": true,
} if {
	input.type == "aws_efs_file_system"
	not input.after.encrypted
}
