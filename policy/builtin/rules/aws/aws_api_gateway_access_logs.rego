# METADATA
# title: API Gateway stages log requests
# description: Without access logs there is no record of who called the API.
# custom:
#   level: advisory
#   severity: low
#   aliases: [CKV_AWS_76, AWS-0001, AVD-AWS-0001, aws-apigateway-enable-access-logging]
#   fix: Add an `access_log_settings` block.
package stackgate.resource.aws_api_gateway_access_logs

deny contains {
	"msg": "Requests are not logged. Add an access_log_settings block.",
	"attribute": "access_log_settings",
} if {
	input.type in {"aws_api_gateway_stage", "aws_apigatewayv2_stage"}
	not input.after.access_log_settings[0]
}
