# METADATA
# title: Azure services require TLS 1.2
# description: TLS 1.0 and 1.1 have known weaknesses and were withdrawn in 2021.
# custom:
#   severity: medium
#   aliases:
#     [CKV_AZURE_15, CKV_AZURE_44, CKV_AZURE_52, CKV_AZURE_54, CKV_AZURE_145, CKV_AZURE_147, CKV_AZURE_148,
#     CKV_AZURE_154, CKV_AZURE_173, CKV_AZURE_205, CKV_AZURE_218, CKV_AZURE_223, CKV2_AZURE_37, AZU-0006,
#     AVD-AZU-0006, azure-appservice-use-secure-tls-policy, AZU-0011, AVD-AZU-0011,
#     azure-storage-use-secure-tls-policy, AZU-0026, AVD-AZU-0026, azure-database-secure-tls-policy]
#   fix: Set the minimum TLS version to 1.2, or leave it at its default.
package stackgate.resource.azure_modern_tls

import data.stackgate.lib.builtin.arguments

deny contains arguments.named("TLS 1.0 or 1.1 is accepted.", at, wanted) if {
	some at, wanted in minimums[input.type]
	arguments.value(at) in old
}

deny contains arguments.finding("TLS 1.1 or older is accepted.", at, wanted) if {
	some at, wanted in switches[input.type]
	arguments.value(at) != wanted
}

deny contains {
	"msg": "TLS 1.0 or 1.1 is accepted. Choose a policy that starts at 1.2, such as AppGwSslPolicy20220101.",
	"attribute": "ssl_policy",
} if {
	input.type == "azurerm_application_gateway"
	some policy in gateway_policies
	old_policy(policy)
}

deny contains {"msg": "TLS 1.0 or 1.1 is accepted. Allow only TLS 1.2 and later.", "attribute": "value"} if {
	input.type in {
		"azurerm_mysql_flexible_server_configuration",
		"azurerm_postgresql_flexible_server_configuration",
	}
	input.after.name in {"ssl_min_protocol_version", "tls_version"}
	regex.match(`(?i)TLSv1(\.[01])?\s*(,|$)`, input.after.value)
}

old := {
	"1.0", "1.1", "Disabled", "TLS10", "TLS1_0", "TLS1_1",
	"TLSEnforcementDisabled", "TLSv1_0", "TLSv1_1", "Tls", "Tls11",
}

gateway_policies contains input.after.ssl_policy[0]

gateway_policies contains profile.ssl_policy[0] if some profile in input.after.ssl_profile

old_policy(policy) if policy.min_protocol_version in old

old_policy(policy) if policy.policy_name in {"AppGwSslPolicy20150501", "AppGwSslPolicy20170401"}

minimums := {
	"azurerm_app_service": {"site_config.min_tls_version": "1.2"},
	"azurerm_app_service_slot": {"site_config.min_tls_version": "1.2"},
	"azurerm_cdn_frontdoor_custom_domain": {"tls.minimum_tls_version": "TLS12"},
	"azurerm_cosmosdb_account": {"minimal_tls_version": "Tls12"},
	"azurerm_eventhub_namespace": {"minimum_tls_version": "1.2"},
	"azurerm_function_app": {"site_config.min_tls_version": "1.2"},
	"azurerm_function_app_flex_consumption": {
		"site_config.minimum_tls_version": "1.2",
		"site_config.scm_minimum_tls_version": "1.2",
	},
	"azurerm_function_app_slot": {"site_config.min_tls_version": "1.2"},
	"azurerm_hdinsight_hadoop_cluster": {"tls_min_version": "1.2"},
	"azurerm_hdinsight_hbase_cluster": {"tls_min_version": "1.2"},
	"azurerm_hdinsight_interactive_query_cluster": {"tls_min_version": "1.2"},
	"azurerm_hdinsight_kafka_cluster": {"tls_min_version": "1.2"},
	"azurerm_hdinsight_spark_cluster": {"tls_min_version": "1.2"},
	"azurerm_iothub": {"min_tls_version": "1.2"},
	"azurerm_linux_function_app": {
		"site_config.minimum_tls_version": "1.2",
		"site_config.scm_minimum_tls_version": "1.2",
	},
	"azurerm_linux_function_app_slot": {
		"site_config.minimum_tls_version": "1.2",
		"site_config.scm_minimum_tls_version": "1.2",
	},
	"azurerm_linux_web_app": {"site_config.minimum_tls_version": "1.2", "site_config.scm_minimum_tls_version": "1.2"},
	"azurerm_linux_web_app_slot": {
		"site_config.minimum_tls_version": "1.2",
		"site_config.scm_minimum_tls_version": "1.2",
	},
	"azurerm_logic_app_standard": {"site_config.min_tls_version": "1.2", "site_config.scm_min_tls_version": "1.2"},
	"azurerm_mariadb_server": {"ssl_minimal_tls_version_enforced": "TLS1_2"},
	"azurerm_mssql_managed_instance": {"minimum_tls_version": "1.2"},
	"azurerm_mssql_server": {"minimum_tls_version": "1.2"},
	"azurerm_mysql_server": {"ssl_minimal_tls_version_enforced": "TLS1_2"},
	"azurerm_postgresql_server": {"ssl_minimal_tls_version_enforced": "TLS1_2"},
	"azurerm_redis_cache": {"minimum_tls_version": "1.2"},
	"azurerm_redis_enterprise_cluster": {"minimum_tls_version": "1.2"},
	"azurerm_servicebus_namespace": {"minimum_tls_version": "1.2"},
	"azurerm_storage_account": {"min_tls_version": "TLS1_2"},
	"azurerm_windows_function_app": {
		"site_config.minimum_tls_version": "1.2",
		"site_config.scm_minimum_tls_version": "1.2",
	},
	"azurerm_windows_function_app_slot": {
		"site_config.minimum_tls_version": "1.2",
		"site_config.scm_minimum_tls_version": "1.2",
	},
	"azurerm_windows_web_app": {
		"site_config.minimum_tls_version": "1.2",
		"site_config.scm_minimum_tls_version": "1.2",
	},
	"azurerm_windows_web_app_slot": {
		"site_config.minimum_tls_version": "1.2",
		"site_config.scm_minimum_tls_version": "1.2",
	},
}

switches := {
	"azurerm_api_management": {
		"security.backend_ssl30_enabled": false,
		"security.enable_backend_ssl30": false,
		"security.backend_tls10_enabled": false,
		"security.enable_backend_tls10": false,
		"security.backend_tls11_enabled": false,
		"security.enable_backend_tls11": false,
		"security.frontend_ssl30_enabled": false,
		"security.enable_frontend_ssl30": false,
		"security.frontend_tls10_enabled": false,
		"security.enable_frontend_tls10": false,
		"security.frontend_tls11_enabled": false,
		"security.enable_frontend_tls11": false,
	},
	"azurerm_api_management_gateway_host_name_configuration": {"tls10_enabled": false, "tls11_enabled": false},
}
