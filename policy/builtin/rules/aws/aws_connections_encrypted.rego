# METADATA
# title: Other AWS connections use TLS
# description: >-
#   In plain text, or with certificates unchecked, data and passwords can be read and changed on the network.
#   CloudFront origins, DMS endpoints and the traffic within an OpenSearch domain are warnings.
# custom:
#   level: overridable
#   severity: high
#   aliases:
#     [CKV_AWS_6, CKV_AWS_90, CKV_AWS_105, CKV_AWS_202, CKV_AWS_215, CKV_AWS_220, CKV_AWS_239, CKV_AWS_351,
#     CKV_AWS_357, CKV2_AWS_49, CKV2_AWS_69, CKV2_AWS_72, AWS-0043, AVD-AWS-0043,
#     aws-elasticsearch-enable-in-transit-encryption]
#   fix: Require TLS, with the setting that the finding names.
package stackgate.resource.aws_connections_encrypted

import data.stackgate.lib.builtin.arguments

deny contains arguments.finding("Traffic is not encrypted.", at, wanted) if {
	some at, wanted in off_by_default[input.type]
	not arguments.is(at, wanted)
}

deny contains arguments.finding("Traffic is not protected by TLS.", at, wanted) if {
	some at, wanted in on_by_default[input.type]
	arguments.value(at) != wanted
}

deny contains arguments.finding("Traffic is not encrypted.", at, wanted) if {
	some at, wanted in modes[input.type]
	lower(arguments.value(at)) in {"http", "none", "plaintext"}
}

deny contains {
	"msg": sprintf("Clients may connect in the clear. Turn the parameter %s on.", [name]),
	"attribute": "parameter",
} if {
	input.type in {
		"aws_db_parameter_group",
		"aws_docdb_cluster_parameter_group",
		"aws_neptune_cluster_parameter_group",
		"aws_rds_cluster_parameter_group",
		"aws_redshift_parameter_group",
	}
	some parameter in input.after.parameter
	some name in ["neptune_enforce_ssl", "rds.force_ssl", "require_secure_transport", "require_ssl", "tls"]
	parameter.name == name
	arguments.off(parameter.value)
}

deny contains {"msg": "FTP sends passwords in the clear. Use SFTP or FTPS.", "attribute": "protocols"} if {
	input.type == "aws_transfer_server"
	"FTP" in input.after.protocols
}

deny contains {
	"msg": "Traffic is not encrypted. Set EnableInTransitEncryption to true.",
	"attribute": "configuration",
} if {
	input.type == "aws_emr_security_configuration"
	json.is_valid(input.after.configuration)
	json.unmarshal(input.after.configuration).EncryptionConfiguration.EnableInTransitEncryption == false
}

warn contains {
	"msg": "CloudFront reaches an origin over HTTP. Set origin_protocol_policy = \"https-only\".",
	"attribute": "origin",
} if {
	input.type in {"aws_cloudfront_distribution", "aws_cloudfront_multitenant_distribution"}
	some origin in input.after.origin
	origin.custom_origin_config[0].origin_protocol_policy == "http-only"
}

warn contains {
	"msg": "The endpoint is reached in the clear. Set ssl_mode = \"verify-full\".",
	"attribute": "ssl_mode",
} if {
	input.type == "aws_dms_endpoint"
	object.get(input.after, "ssl_mode", "none") == "none"
	input.after.engine_name in {"aurora", "aurora-postgresql", "mariadb", "mysql", "oracle", "postgres", "sqlserver"}
}

warn contains {
	"msg": "Traffic between the nodes is not encrypted. Set enabled = true.",
	"attribute": "node_to_node_encryption[0].enabled",
	"set": true,
} if {
	input.type in {"aws_elasticsearch_domain", "aws_opensearch_domain"}
	not input.after.node_to_node_encryption[0].enabled
}

off_by_default := {
	"aws_appsync_api_cache": {"transit_encryption_enabled": true},
	"aws_cloudsearch_domain": {"endpoint_options.enforce_https": true},
	"aws_dax_cluster": {"cluster_endpoint_encryption_type": "TLS"},
	"aws_db_proxy": {"require_tls": true},
}

on_by_default := {
	"aws_api_gateway_integration": {"tls_config.insecure_skip_verification": false},
	"aws_codebuild_project": {"source.insecure_ssl": false},
	"aws_memorydb_cluster": {"tls_enabled": true},
	"aws_memorydb_multi_region_cluster": {"tls_enabled": true},
	"aws_msk_cluster": {"encryption_info.encryption_in_transit.in_cluster": true},
	"aws_quicksight_data_source": {"ssl_properties.disable_ssl": false},
}

modes := {
	"aws_datasync_location_efs": {"in_transit_encryption": "TLS1_2"},
	"aws_dms_endpoint": {"redis_settings.ssl_security_protocol": "ssl-encryption"},
	"aws_mskconnect_connector": {"kafka_cluster_encryption_in_transit.encryption_type": "TLS"},
	"aws_sns_topic_subscription": {"protocol": "https"},
}
