# METADATA
# title: Cloud KMS keys are rotated
# description: >-
#   Rotation limits how much data one version of a key protects. Only symmetric keys that Cloud KMS generates can
#   have it.
# custom:
#   level: advisory
#   severity: low
#   aliases: [CKV_GCP_43, GCP-0065, AVD-GCP-0065, google-kms-rotate-kms-keys]
#   fix: Set `rotation_period`, such as `"7776000s"` for 90 days.
package stackgate.resource.google_kms_key_rotated

import data.stackgate.lib.builtin.arguments

deny contains {
	"msg": "The key is never rotated. Set rotation_period.",
	"attribute": "rotation_period",
	"set": "7776000s",
} if {
	input.type == "google_kms_crypto_key"
	object.get(input.after, "purpose", "ENCRYPT_DECRYPT") == "ENCRYPT_DECRYPT"
	not input.after.import_only
	not arguments.given("rotation_period")
}
