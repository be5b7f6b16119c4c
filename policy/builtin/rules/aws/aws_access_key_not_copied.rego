# METADATA
# title: Access keys are not copied into settings
# description: >-
#   A key in user data, an environment or an object never expires, and everyone who may describe that resource can read
#   it.
# custom:
#   level: advisory
#   severity: high
#   fix: Give the workload a role. If it needs a key, keep that in Secrets Manager.
package stackgate.resource.aws_access_key_not_copied

deny contains {"msg": sprintf("The key is copied into %s of %s. Use a role instead.", [argument, holder.address])} if {
	input.type == "aws_iam_access_key"
	some holder in input.referrers
	argument := holder.attribute
	regex.match(readable, concat(" ", [holder.type, argument]))
}

readable := concat("|", [
	`^aws_\w+ (user_data(_base64)?|environment(_variables)?|container_(definitions|properties)|default_arguments)$`,
	`^aws_s3_(bucket_)?object content`,
	`^aws_(elastic_beanstalk_environment setting|apprunner_service source_configuration|dynamodb_table_item item)$`,
	`^kubernetes_config_map\w* data$`,
])
