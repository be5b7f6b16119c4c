# METADATA
# title: Lambda function URLs require sign-in
# description: Anyone who learns the URL can otherwise run the function.
# custom:
#   level: overridable
#   severity: high
#   aliases: [CKV_AWS_258]
#   fix: Set `authorization_type = "AWS_IAM"`. Waive this for a webhook that checks its own signatures.
package stackgate.resource.aws_lambda_url_authenticated

deny contains {
	"msg": "Anyone can call this URL. Set authorization_type = \"AWS_IAM\".",
	"attribute": "authorization_type", "set": "AWS_IAM",
} if {
	input.type == "aws_lambda_function_url"
	input.after.authorization_type == "NONE"
}
