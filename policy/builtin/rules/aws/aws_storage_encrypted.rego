# METADATA
# title: Other AWS stores are encrypted
# description: >-
#   These services keep data on disk in the clear unless they are told otherwise, or have been told to. The passwords
#   in a Glue catalog are a warning.
# custom:
#   level: overridable
#   severity: high
#   aliases:
#     [CKV_AWS_47, CKV_AWS_78, CKV_AWS_106, CKV_AWS_155, CKV_AWS_156, CKV_AWS_214, CKV_AWS_308, CKV_AWS_311, AWS-0002,
#     AVD-AWS-0002, aws-apigateway-enable-cache-encryption, AWS-0018, AVD-AWS-0018, aws-codebuild-enable-encryption,
#     AWS-0023, AVD-AWS-0023, aws-dynamodb-enable-at-rest-encryption, AWS-0109, AVD-AWS-0109,
#     aws-workspaces-enable-disk-encryption]
#   fix: Turn on the encryption that the finding names.
package stackgate.resource.aws_storage_encrypted

import data.stackgate.lib.builtin.arguments

deny contains arguments.finding("Stored data is not encrypted.", at, wanted) if {
	some at, wanted in off_by_default[input.type]
	not arguments.is(at, wanted)
}

deny contains arguments.finding("Stored data is not encrypted.", at, wanted) if {
	some at, wanted in on_by_default[input.type]
	arguments.value(at) != wanted
}

deny contains {
	"msg": "Cached responses are not encrypted. Set cache_data_encrypted = true.",
	"attribute": "settings[0].cache_data_encrypted",
	"set": true,
} if {
	input.type == "aws_api_gateway_method_settings"
	input.after.settings[0].caching_enabled
	not input.after.settings[0].cache_data_encrypted
}

deny contains {
	"msg": "Stored data is not encrypted. Set EnableAtRestEncryption to true.",
	"attribute": "configuration",
} if {
	input.type == "aws_emr_security_configuration"
	json.is_valid(input.after.configuration)
	json.unmarshal(input.after.configuration).EncryptionConfiguration.EnableAtRestEncryption == false
}

deny contains arguments.finding("Stored data is not encrypted.", "artifacts.encryption_disabled", false) if {
	input.type == "aws_codebuild_project"
	unencrypted(input.after.artifacts[0])
}

deny contains {
	"msg": "Stored data is not encrypted. Set encryption_disabled = false in secondary_artifacts.",
	"attribute": "secondary_artifacts",
} if {
	input.type == "aws_codebuild_project"
	some artifacts in input.after.secondary_artifacts
	unencrypted(artifacts)
}

warn contains {
	"msg": "Whoever may read a connection gets its password. Set return_connection_password_encrypted = true.",
	"attribute": "data_catalog_encryption_settings",
} if {
	input.type == "aws_glue_data_catalog_encryption_settings"
	some passwords in input.after.data_catalog_encryption_settings[0].connection_password_encryption
	not passwords.return_connection_password_encrypted
}

unencrypted(artifacts) if {
	artifacts.encryption_disabled
	not artifacts.type == "NO_ARTIFACTS"
}

off_by_default := {
	"aws_appsync_api_cache": {"at_rest_encryption_enabled": true},
	"aws_dax_cluster": {"server_side_encryption.enabled": true},
	"aws_workspaces_workspace": {"root_volume_encryption_enabled": true, "user_volume_encryption_enabled": true},
}

on_by_default := {
	"aws_codebuild_project": {"logs_config.s3_logs.encryption_disabled": false},
	"aws_codebuild_report_group": {"export_config.s3_destination.encryption_disabled": false},
	"aws_ebs_encryption_by_default": {"enabled": true},
	"aws_ecs_service": {"volume_configuration.managed_ebs_volume.encrypted": true},
}
