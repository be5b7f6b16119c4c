# METADATA
# title: Web and function apps require HTTPS
# description: By default an app also answers over HTTP, where cookies and keys cross the network in the clear.
# custom:
#   severity: high
#   aliases:
#     [CKV_AZURE_14, CKV_AZURE_70, CKV_AZURE_153, AZU-0004, AVD-AZU-0004, azure-appservice-enforce-https, AZU-0072,
#     AVD-AZU-0072, azure-appservice-web-app-https-only]
#   fix: Set `https_only = true`.
package stackgate.resource.azure_app_https

import data.stackgate.lib.builtin.arguments

deny contains arguments.named("The app accepts HTTP.", at, wanted) if {
	some at, wanted in apps[input.type]
	not arguments.is(at, wanted)
}

apps := {
	"azurerm_app_service": {"https_only": true},
	"azurerm_app_service_slot": {"https_only": true},
	"azurerm_function_app": {"https_only": true},
	"azurerm_function_app_flex_consumption": {"https_only": true},
	"azurerm_function_app_slot": {"https_only": true},
	"azurerm_linux_function_app": {"https_only": true},
	"azurerm_linux_function_app_slot": {"https_only": true},
	"azurerm_linux_web_app": {"https_only": true},
	"azurerm_linux_web_app_slot": {"https_only": true},
	"azurerm_logic_app_standard": {"https_only": true},
	"azurerm_windows_function_app": {"https_only": true},
	"azurerm_windows_function_app_slot": {"https_only": true},
	"azurerm_windows_web_app": {"https_only": true},
	"azurerm_windows_web_app_slot": {"https_only": true},
}
