# METADATA
# title: KMS keys are rotated
# description: >-
#   Rotation limits how much data one version of a key protects. Only symmetric keys that KMS generates can have it.
# custom:
#   level: advisory
#   severity: low
#   aliases: [CKV_AWS_7, AWS-0065, AVD-AWS-0065, aws-kms-auto-rotate-keys]
#   fix: Set `enable_key_rotation = true`.
package stackgate.resource.aws_kms_key_rotated

import data.stackgate.lib.builtin.arguments

deny contains {
	"msg": "The key is never rotated. Set enable_key_rotation = true.",
	"attribute": "enable_key_rotation", "set": true,
} if {
	input.type == "aws_kms_key"
	not input.after.enable_key_rotation
	object.get(input.after, "customer_master_key_spec", "SYMMETRIC_DEFAULT") == "SYMMETRIC_DEFAULT"
	not arguments.given("custom_key_store_id")
}
