# METADATA
# title: Debuggers, dashboards and database endpoints are closed
# description: Each is a way in that bypasses the application.
# custom:
#   level: overridable
#   severity: high
#   aliases: [CKV_AZURE_8, CKV_AZURE_72, CKV_AZURE_155]
#   fix: Turn it off, with the setting that the finding names.
package stackgate.resource.azure_management_endpoints_closed

import data.stackgate.lib.builtin.arguments
import data.stackgate.lib.builtin.ports

deny contains arguments.finding("A management endpoint is open.", at, wanted) if {
	some at, wanted in endpoints[input.type]
	arguments.value(at) != wanted
}

deny contains {
	"msg": "SQL Server listens on the internet. Set sql_connectivity_type = \"PRIVATE\".",
	"attribute": "sql_connectivity_type",
	"set": "PRIVATE",
} if {
	input.type == "azurerm_mssql_virtual_machine"
	input.after.sql_connectivity_type == "PUBLIC"
}

deny contains {
	"msg": "An administration or database port is public. Set ip_address_type = \"Private\".",
	"attribute": "ip_address_type",
} if {
	input.type == "azurerm_container_group"
	object.get(input.after, "ip_address_type", "Public") == "Public"
	some container in input.after.container
	some exposed in container.ports
	exposed.port in (ports.administration | ports.database)
	published(exposed.port)
}

endpoints := {
	"azurerm_app_service": {"site_config.remote_debugging_enabled": false},
	"azurerm_app_service_environment_v3": {"remote_debugging_enabled": false},
	"azurerm_app_service_slot": {"site_config.remote_debugging_enabled": false},
	"azurerm_function_app_flex_consumption": {"site_config.remote_debugging_enabled": false},
	"azurerm_kubernetes_cluster": {"addon_profile.kube_dashboard.enabled": false},
	"azurerm_linux_function_app": {"site_config.remote_debugging_enabled": false},
	"azurerm_linux_function_app_slot": {"site_config.remote_debugging_enabled": false},
	"azurerm_linux_web_app": {"site_config.remote_debugging_enabled": false},
	"azurerm_linux_web_app_slot": {"site_config.remote_debugging_enabled": false},
	"azurerm_machine_learning_compute_cluster": {"ssh_public_access_enabled": false},
	"azurerm_mssql_managed_instance": {"public_data_endpoint_enabled": false},
	"azurerm_windows_function_app": {"site_config.remote_debugging_enabled": false},
	"azurerm_windows_function_app_slot": {"site_config.remote_debugging_enabled": false},
	"azurerm_windows_web_app": {"site_config.remote_debugging_enabled": false},
	"azurerm_windows_web_app_slot": {"site_config.remote_debugging_enabled": false},
}

published(_) if not input.after.exposed_port[0]

published(port) if {
	some exposed in input.after.exposed_port
	exposed.port == port
}
