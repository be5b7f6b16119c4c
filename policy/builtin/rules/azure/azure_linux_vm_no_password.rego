# METADATA
# title: Linux machines accept only SSH keys
# description: Passwords can be guessed.
# custom:
#   level: overridable
#   severity: high
#   aliases:
#     [CKV_AZURE_1, CKV_AZURE_49, CKV_AZURE_149, CKV_AZURE_178, AZU-0039, AVD-AZU-0039,
#     azure-compute-disable-password-authentication]
#   fix: Set `disable_password_authentication = true`.
package stackgate.resource.azure_linux_vm_no_password

import data.stackgate.lib.builtin.arguments

deny contains arguments.named("SSH accepts passwords.", at, wanted) if {
	some at, wanted in machines[input.type]
	arguments.value(at) != wanted
}

deny contains {
	"msg": "SSH accepts passwords. Set disable_password_authentication = true.",
	"attribute": "os_profile_linux_config[0].disable_password_authentication",
	"set": true,
} if {
	input.type == "azurerm_virtual_machine_scale_set"
	some settings in input.after.os_profile_linux_config
	not settings.disable_password_authentication
}

machines := {
	"azurerm_linux_virtual_machine": {"disable_password_authentication": true},
	"azurerm_linux_virtual_machine_scale_set": {"disable_password_authentication": true},
	# regal ignore:line-length
	"azurerm_orchestrated_virtual_machine_scale_set": {"os_profile.linux_configuration.disable_password_authentication": true},
	"azurerm_virtual_machine": {"os_profile_linux_config.disable_password_authentication": true},
}
