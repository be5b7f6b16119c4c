# METADATA
# title: AKS API servers are not open to the internet
# description: >-
#   An API server that the whole internet can reach is exposed to every leaked credential and every flaw in
#   Kubernetes.
# custom:
#   level: advisory
#   severity: medium
#   aliases:
#     [CKV_AZURE_6, CKV_AZURE_115, AZU-0041, AVD-AZU-0041, azure-container-limit-authorized-ips, AZU-0065,
#     AVD-AZU-0065, azure-container-enable-private-cluster]
#   fix: Set `private_cluster_enabled = true`, or list `authorized_ip_ranges` in `api_server_access_profile`.
package stackgate.resource.azure_aks_endpoint_restricted

import data.stackgate.lib.builtin.addresses
import data.stackgate.lib.builtin.arguments

deny contains {
	"msg": "The API server is open to the internet. Make it private, or list authorized_ip_ranges.",
	"attribute": "api_server_access_profile",
} if {
	input.type == "azurerm_kubernetes_cluster"
	not input.after.private_cluster_enabled
	not restricted
}

restricted if {
	some argument in ["api_server_access_profile.authorized_ip_ranges", "api_server_authorized_ip_ranges"]
	ranges := arguments.value(argument)
	count(ranges) > 0
	not addresses.internet(ranges)
}
