# METADATA
# title: Load balancers keep administration and databases from the internet
# description: >-
#   A service of the type `LoadBalancer` gets a public address unless it is marked internal. A `NodePort` or a
#   container's host port is as open as the nodes are, which is a warning.
# custom:
#   level: overridable
#   severity: critical
#   fix: Use `ClusterIP`, mark the load balancer internal, or list `load_balancer_source_ranges`.
package stackgate.resource.kubernetes_service_ports_closed

import data.stackgate.lib.builtin.addresses
import data.stackgate.lib.builtin.arguments
import data.stackgate.lib.builtin.manifests
import data.stackgate.lib.builtin.pods
import data.stackgate.lib.builtin.ports

deny contains {
	"msg": "An administration or database port is open to the internet. Limit its source ranges.",
	"attribute": "spec.type",
} if {
	input.type in {"kubernetes_service", "kubernetes_service_v1"}
	some spec in input.after.spec
	exposed(spec, object.get(spec, "port", []), object.get(spec, "load_balancer_source_ranges", []))
	not private(object.get(input.after, ["metadata", 0], {}), object.get(spec, "load_balancer_class", ""))
}

deny contains {
	"msg": "An administration or database port is open to the internet. Limit its source ranges.",
	"attribute": argument,
} if {
	argument := manifests.types[input.type]
	manifests.manifest.kind == "Service"
	spec := manifests.manifest.spec
	exposed(spec, spec.ports, object.get(spec, "loadBalancerSourceRanges", []))
	not private(object.get(manifests.manifest, "metadata", {}), object.get(spec, "loadBalancerClass", ""))
}

warn contains {
	"msg": "An administration or database port is open on every node. Use ClusterIP.",
	"attribute": "spec.type",
} if {
	input.type in {"kubernetes_service", "kubernetes_service_v1"}
	input.after.spec[0].type == "NodePort"
	sensitive(input.after.spec[0].port)
}

warn contains {
	"msg": "An administration or database port is open on every node. Use ClusterIP.",
	"attribute": argument,
} if {
	argument := manifests.types[input.type]
	manifests.manifest.kind == "Service"
	manifests.manifest.spec.type == "NodePort"
	sensitive(manifests.manifest.spec.ports)
}

warn contains {
	"msg": "An administration or database port is open on the node. Remove host_port.",
	"attribute": concat(".", [place, "port"]),
} if {
	input.type in pods.types
	some place, container in pods.containers
	some entry in container.port
	entry.host_port in (ports.administration | ports.database)
}

warn contains {
	"msg": "An administration or database port is open on the node. Remove hostPort.",
	"attribute": argument,
} if {
	argument := manifests.types[input.type]
	some container in manifests.containers
	some entry in container.ports
	entry.hostPort in (ports.administration | ports.database)
}

exposed(spec, listed, ranges) if {
	spec.type == "LoadBalancer"
	sensitive(listed)
	unrestricted(ranges)
}

# A target port is a number, a number as text, or a name.
sensitive(listed) if {
	some entry in listed
	some field in ["port", "target_port", "targetPort"]
	some port in (ports.administration | ports.database)
	entry[field] in {port, format_int(port, 10)}
}

unrestricted([])

unrestricted(ranges) if addresses.internet(ranges)

private(metadata, _) if marked_internal(metadata)

# The AWS Load Balancer Controller and EKS Auto Mode make an internal one unless they are told otherwise.
private(metadata, class) if {
	aws_controller(metadata, class)
	not aws_annotation(metadata, "scheme") == "internet-facing"
	not aws_annotation(metadata, "internal") == "false"
}

aws_controller(_, class) if class in {"eks.amazonaws.com/nlb", "service.k8s.aws/nlb"}

aws_controller(metadata, _) if aws_annotation(metadata, "type") in {"external", "nlb-ip"}

aws_annotation(metadata, name) := object.get(metadata, ["annotations", key], "") if {
	key := concat("-", ["service.beta.kubernetes.io/aws-load-balancer", name])
}

# Each cloud has its own annotations, which all say "internal" in the name or the value.
marked_internal(metadata) if {
	some name, value in metadata.annotations
	endswith(name, "-internal")
	not arguments.off(value)
}

marked_internal(metadata) if {
	some name, value in metadata.annotations
	regex.match(`load-balancer-(scheme|type)$`, name)
	lower(value) == "internal"
}
