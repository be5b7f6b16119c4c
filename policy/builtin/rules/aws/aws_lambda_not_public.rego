# METADATA
# title: Lambda functions cannot be invoked by everyone
# description: The principal `*` with no source lets any AWS account run the function at your cost.
# custom:
#   severity: critical
#   aliases: [CKV_AWS_301]
#   fix: Name the principal, or set `source_arn`, `source_account` or `principal_org_id`.
package stackgate.resource.aws_lambda_not_public

import data.stackgate.lib.builtin.arguments
import data.stackgate.lib.builtin.iam

deny contains {
	"msg": "Any AWS account can invoke the function. Name the principal or a source.",
	"attribute": "principal",
} if {
	input.type == "aws_lambda_permission"
	input.after.principal == "*"
	not narrowed
}

deny contains {
	"msg": "Any AWS account can read the layer. Name the principal, or set organization_id.",
	"attribute": "principal",
} if {
	input.type == "aws_lambda_layer_version_permission"
	input.after.principal == "*"
	not arguments.given("organization_id")
}

narrowed if iam.lambda_source

# A public URL needs these permissions, and aws_lambda_url_authenticated reports the URL itself.
narrowed if input.after.function_url_auth_type == "NONE"

narrowed if input.after.invoked_via_function_url
