# METADATA
# title: Redis caches require TLS
# description: On the plain port, the access key and data cross the network in the clear.
# custom:
#   severity: high
#   aliases: [CKV_AZURE_91]
#   fix: Set `non_ssl_port_enabled = false`.
package stackgate.resource.azure_redis_tls

import data.stackgate.lib.builtin.arguments

deny contains arguments.named("The cache accepts plain connections.", at, wanted) if {
	some at, wanted in caches[input.type]
	arguments.value(at) != wanted
}

caches := {
	"azurerm_managed_redis": {"default_database.client_protocol": "Encrypted"},
	"azurerm_redis_cache": {"non_ssl_port_enabled": false, "enable_non_ssl_port": false},
	"azurerm_redis_enterprise_database": {"client_protocol": "Encrypted"},
}
