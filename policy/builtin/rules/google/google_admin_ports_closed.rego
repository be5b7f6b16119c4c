# METADATA
# title: Firewall rules keep remote administration from the internet
# description: SSH, RDP and WinRM ports that face the internet are found and attacked within minutes.
# custom:
#   severity: critical
#   aliases:
#     [CKV_GCP_2, CKV_GCP_3, CKV_GCP_75, CKV_GCP_77, CKV2_GCP_12, GCP-0027, AVD-GCP-0027,
#     google-compute-no-public-ingress, GCP-0070, AVD-GCP-0070, google-compute-no-open-rdp-access, GCP-0071,
#     AVD-GCP-0071, google-compute-restrict-ssh-access, GCP-0072, AVD-GCP-0072,
#     google-compute-disable-allow-all-ports]
#   fix: Allow only known address ranges, such as Identity-Aware Proxy's 35.235.240.0/20.
package stackgate.resource.google_admin_ports_closed

import data.stackgate.lib.builtin.ingress
import data.stackgate.lib.builtin.ports

deny contains {
	"msg": "A remote administration port is open to the internet. Allow only known address ranges.",
	"attribute": attribute,
} if {
	input.type in ingress.google_types
	some attribute in ingress.google_exposes(ports.administration)
}
