# METADATA
# title: Passwords and keys are not written in the code
# description: >-
#   Everyone who can read the repository, or any copy of its history, has them. This covers a literal or a variable's
#   default wherever it ends up, such as in a password, a start-up script or an environment. A value that comes from
#   outside passes.
# custom:
#   severity: critical
#   aliases:
#     [CKV_AWS_45, CKV_AWS_46, CKV_AWS_295, CKV_AZURE_45, CKV_AZURE_239, AWS-0029, AVD-AWS-0029,
#     aws-ec2-no-secrets-in-user-data, AWS-0036, AVD-AWS-0036, aws-ecs-no-plaintext-secrets, AWS-0122, AVD-AWS-0122,
#     aws-ec2-no-sensitive-info, AWS-0129, AVD-AWS-0129, aws-ec2-no-secrets-in-launch-template-user-data, AZU-0037,
#     AVD-AZU-0037, azure-compute-no-secrets-in-custom-data, GCP-0037, AVD-GCP-0037,
#     google-compute-disk-encryption-no-plaintext-key]
#   fix: >-
#     Revoke the credential. Then pass it in from a secret store or a variable with no default, or let the service
#     generate it.
package stackgate.resource.resource_credentials_not_in_code

deny contains {
	"msg": sprintf("A credential (%s) in %s is written in the code. Revoke it, and pass it in from outside.", parts),
	"attribute": secret.attribute,
} if {
	some secret in input.secrets
	parts := [secret.kind, secret.attribute]
}
