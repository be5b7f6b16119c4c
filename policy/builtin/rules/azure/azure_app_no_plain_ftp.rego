# METADATA
# title: Web and function apps refuse plain FTP
# description: FTP sends the deployment password in the clear.
# custom:
#   severity: high
#   aliases: [CKV_AZURE_78, AZU-0071, AVD-AZU-0071, azure-appservice-enforce-ftps]
#   fix: Set `ftps_state = "Disabled"` in `site_config`.
package stackgate.resource.azure_app_no_plain_ftp

deny contains {
	"msg": "The app accepts plain FTP. Set ftps_state = \"Disabled\".",
	"attribute": "site_config[0].ftps_state",
	"set": "Disabled",
} if {
	input.type in {
		"azurerm_app_service",
		"azurerm_app_service_slot",
		"azurerm_function_app",
		"azurerm_function_app_slot",
		"azurerm_linux_function_app",
		"azurerm_linux_function_app_slot",
		"azurerm_linux_web_app",
		"azurerm_linux_web_app_slot",
		"azurerm_logic_app_standard",
		"azurerm_windows_function_app",
		"azurerm_windows_function_app_slot",
		"azurerm_windows_web_app",
		"azurerm_windows_web_app_slot",
	}
	input.after.site_config[0].ftps_state == "AllAllowed"
}
