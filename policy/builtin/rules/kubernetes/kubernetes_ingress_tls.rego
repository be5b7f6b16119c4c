# METADATA
# title: Ingresses serve HTTPS
# description: Over HTTP, cookies and passwords cross the network in the clear.
# custom:
#   level: advisory
#   severity: medium
#   fix: Add a `tls` block, or name a certificate in the controller's annotation.
package stackgate.resource.kubernetes_ingress_tls

deny contains {"msg": "The ingress serves plain HTTP. Add a tls block.", "attribute": "spec"} if {
	input.type in {"kubernetes_ingress", "kubernetes_ingress_v1"}
	not input.after.spec[0].tls[0]
	not certified
}

certified if {
	some name, _ in input.after.metadata[0].annotations
	regex.match(`cert|listen-ports|ssl-redirect`, name)
}
