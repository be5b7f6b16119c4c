# METADATA
# title: Instances require IMDSv2
# description: >-
#   With IMDSv1, one forged request from the instance gives away its role's credentials. An instance that says
#   nothing depends on the image and the account's default, so that is a warning.
# custom:
#   severity: high
#   aliases:
#     [CKV_AWS_79, AWS-0028, AVD-AWS-0028, aws-ec2-enforce-http-token-imds, AWS-0130, AVD-AWS-0130,
#     aws-ec2-enforce-launch-config-http-token-imds]
#   fix: Set `http_tokens = "required"` in `metadata_options`.
package stackgate.resource.aws_instance_imdsv2

import data.stackgate.lib.builtin.arguments

deny contains {
	"msg": "IMDSv1 is allowed. Set http_tokens = \"required\".",
	"attribute": "metadata_options[0].http_tokens", "set": "required",
} if {
	input.type in {"aws_instance", "aws_launch_configuration", "aws_launch_template", "aws_spot_instance_request"}
	input.after.metadata_options[0].http_tokens == "optional"
	not disabled
}

deny contains arguments.finding("IMDSv1 is allowed.", at, wanted) if {
	some at, wanted in defaults[input.type]
	arguments.is(at, "optional")
}

warn contains {
	"msg": "IMDSv1 may be allowed. Set http_tokens = \"required\" in metadata_options.",
	"attribute": "metadata_options[0].http_tokens",
	"set": "required",
} if {
	input.type in {"aws_instance", "aws_launch_configuration", "aws_spot_instance_request"}
	not input.after.launch_template[0]
	not input.after.metadata_options[0].http_tokens
	not disabled
}

disabled if input.after.metadata_options[0].http_endpoint == "disabled"

defaults := {
	"aws_ec2_instance_metadata_defaults": {"http_tokens": "required"},
	"aws_imagebuilder_infrastructure_configuration": {"instance_metadata_options.http_tokens": "required"},
}
