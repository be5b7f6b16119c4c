# METADATA
# title: EKS API servers are not open to the internet
# description: >-
#   An API server that the whole internet can reach is exposed to every leaked credential and every flaw in
#   Kubernetes.
# custom:
#   level: advisory
#   severity: medium
#   aliases:
#     [CKV_AWS_38, CKV_AWS_39, AWS-0040, AVD-AWS-0040, aws-eks-no-public-cluster-access, AWS-0041, AVD-AWS-0041,
#     aws-eks-no-public-cluster-access-to-cidr]
#   fix: In `vpc_config`, set `endpoint_public_access = false` or list `public_access_cidrs`.
package stackgate.resource.aws_eks_endpoint_restricted

import data.stackgate.lib.builtin.addresses

deny contains {
	"msg": "The API server is open to the internet. Make it private, or list public_access_cidrs.",
	"attribute": "vpc_config",
} if {
	input.type == "aws_eks_cluster"
	some network in input.after.vpc_config
	object.get(network, "endpoint_public_access", true)
	unrestricted(object.get(network, "public_access_cidrs", []))
}

unrestricted([])

unrestricted(ranges) if addresses.internet(ranges)
