# METADATA
# title: The account's safeguards are not turned off
# description: These notice or prevent what other mistakes let through.
# custom:
#   level: advisory
#   severity: medium
#   aliases: [CKV_AWS_238, CKV_AWS_390, CKV2_AWS_45]
#   fix: Turn it on again.
package stackgate.resource.aws_safeguards_on

import data.stackgate.lib.builtin.arguments

deny contains arguments.finding("A safeguard is off.", at, wanted) if {
	some at, wanted in safeguards[input.type]
	arguments.value(at) != wanted
}

safeguards := {
	"aws_config_configuration_recorder_status": {"is_enabled": true},
	"aws_emr_block_public_access_configuration": {"block_public_security_group_rules": true},
	"aws_guardduty_detector": {"enable": true},
	"aws_macie2_account": {"status": "ENABLED"},
}
