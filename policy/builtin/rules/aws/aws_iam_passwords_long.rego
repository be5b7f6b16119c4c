# METADATA
# title: IAM passwords are long
# description: Short passwords can be guessed, and the provider allows six characters by default.
# custom:
#   level: advisory
#   severity: low
#   aliases: [CKV_AWS_10, AWS-0063, AVD-AWS-0063, aws-iam-set-minimum-password-length]
#   fix: Set `minimum_password_length` to 14 or more.
package stackgate.resource.aws_iam_passwords_long

deny contains {
	"msg": "Short passwords are allowed. Set minimum_password_length to 14 or more.",
	"attribute": "minimum_password_length",
	"set": 14,
} if {
	input.type == "aws_iam_account_password_policy"
	object.get(input.after, "minimum_password_length", 6) < 14
}
