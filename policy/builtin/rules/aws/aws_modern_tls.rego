# METADATA
# title: Other AWS endpoints require TLS 1.2
# description: TLS 1.0 and 1.1 have known weaknesses and were withdrawn in 2021.
# custom:
#   level: advisory
#   severity: medium
#   aliases:
#     [CKV_AWS_206, CKV_AWS_218, CKV_AWS_228, AWS-0005, AVD-AWS-0005, aws-apigateway-use-secure-tls-policy, AWS-0126,
#     AVD-AWS-0126, aws-elasticsearch-use-secure-tls-policy]
#   fix: Choose a security policy that starts at TLS 1.2.
package stackgate.resource.aws_modern_tls

import data.stackgate.lib.builtin.arguments

deny contains arguments.finding("TLS 1.0 or 1.1 is accepted.", at, wanted) if {
	some at, wanted in policies[input.type]
	regex.match(`TLS(10|12)?[_-]1[_-]0`, arguments.value(at))
}

policies := {
	"aws_api_gateway_domain_name": {"security_policy": "TLS_1_2"},
	"aws_apigatewayv2_domain_name": {"domain_name_configuration.security_policy": "TLS_1_2"},
	"aws_cloudsearch_domain": {"endpoint_options.tls_security_policy": "Policy-Min-TLS-1-2-2019-07"},
	"aws_elasticsearch_domain": {"domain_endpoint_options.tls_security_policy": "Policy-Min-TLS-1-2-2019-07"},
	"aws_iot_domain_configuration": {"tls_config.security_policy": "IoTSecurityPolicy_TLS13_1_2_2022_10"},
	"aws_opensearch_domain": {"domain_endpoint_options.tls_security_policy": "Policy-Min-TLS-1-2-2019-07"},
}
