# METADATA
# title: Security groups keep databases from the internet
# description: >-
#   A database or cache that the internet can reach is one weak password away from a breach. A public load balancer
#   that forwards such a port is a warning.
# custom:
#   severity: critical
#   aliases: [CKV_AWS_277, AWS-0107, AVD-AWS-0107, aws-ec2-no-public-ingress-sgr]
#   fix: Allow only the clients' security group or address range.
package stackgate.resource.aws_database_ports_closed

import data.stackgate.lib.builtin.addresses
import data.stackgate.lib.builtin.ingress
import data.stackgate.lib.builtin.ports

deny contains {
	"msg": "A database port is open to the internet. Allow only the clients' group or address range.",
	"attribute": attribute,
} if {
	input.type in ingress.aws_types
	some attribute in ingress.aws_exposes(ports.database)
}

deny contains {
	"msg": "The group admits the internet. Allow only the clients' group or address range.",
	"attribute": "ingress",
} if {
	input.type in {"aws_db_security_group", "aws_redshift_security_group"}
	addresses.internet([rule.cidr | some rule in input.after.ingress])
}

deny contains {
	"msg": "Any client may mount the share. List the clients' address ranges.",
	"attribute": "client_list",
} if {
	input.type == "aws_storagegateway_nfs_file_share"
	addresses.internet(input.after.client_list)
}

warn contains {
	"msg": "A public load balancer forwards a database port. Make it internal.",
	"attribute": attribute,
} if {
	input.type in {"aws_alb", "aws_elb", "aws_lb"}
	some attribute in ingress.aws_forwards(ports.database)
}
