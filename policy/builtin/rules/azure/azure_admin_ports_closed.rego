# METADATA
# title: Network security groups keep remote administration from the internet
# description: >-
#   SSH, RDP and WinRM ports that face the internet are found and attacked within minutes. A public load balancer that
#   forwards such a port is a warning, since a security group must admit it too; a Basic one needs none.
# custom:
#   severity: critical
#   aliases:
#     [CKV_AZURE_9, CKV_AZURE_10, AZU-0047, AVD-AZU-0047, azure-network-no-public-ingress, AZU-0048, AVD-AZU-0048,
#     azure-network-disable-rdp-from-internet, AZU-0050, AVD-AZU-0050, azure-network-ssh-blocked-from-internet]
#   fix: Allow only known address ranges, or use Azure Bastion.
package stackgate.resource.azure_admin_ports_closed

import data.stackgate.lib.builtin.ingress
import data.stackgate.lib.builtin.ports

deny contains {
	"msg": "A remote administration port is open to the internet. Allow only known address ranges.",
	"attribute": attribute,
} if {
	input.type in ingress.azure_types
	some attribute in ingress.azure_exposes(ports.administration)
}

warn contains {
	"msg": "A public address forwards a remote administration port. Move that rule to a private frontend.",
	"attribute": "frontend_ip_configuration",
} if {
	input.type == "azurerm_lb"
	not input.after.sku == "Basic"
	ingress.azure_balances(ports.administration)
}
