# METADATA
# title: Providers verify TLS certificates
# description: >-
#   Without verification, anyone on the network path can pose as the API and collect the provider's credentials.
# custom:
#   level: overridable
#   severity: high
#   fix: Remove the argument, and give the provider the certificate of the server's authority.
package stackgate.provider.provider_verifies_tls

deny contains {
	"msg": sprintf("Certificates are not verified. Remove %s.", [name]),
	"attribute": name,
	"set": false,
} if {
	some name in ["allow_unverified_ssl", "insecure", "skip_tls_verify"]
	input.config[name] == true
}

deny contains {
	"msg": "Certificates are not verified. Remove insecure.",
	"attribute": "kubernetes.insecure",
	"set": false,
} if {
	input.type == "helm"

	# It is a block before version 3 of the provider.
	some path in [["kubernetes", "insecure"], ["kubernetes", 0, "insecure"]]
	object.get(input.config, path, false) == true
}
