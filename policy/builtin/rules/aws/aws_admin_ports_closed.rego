# METADATA
# title: Security groups keep remote administration from the internet
# description: >-
#   SSH, RDP and WinRM ports that face the internet are found and attacked within minutes. A public load balancer that
#   forwards such a port is a warning.
# custom:
#   severity: critical
#   aliases: [CKV_AWS_24, CKV_AWS_25, CKV_AWS_100, CKV_AWS_277, AWS-0107, AVD-AWS-0107, aws-ec2-no-public-ingress-sgr]
#   fix: Allow only known address ranges, or use Session Manager.
package stackgate.resource.aws_admin_ports_closed

import data.stackgate.lib.builtin.ingress
import data.stackgate.lib.builtin.ports

deny contains {
	"msg": "A remote administration port is open to the internet. Allow only known address ranges.",
	"attribute": attribute,
} if {
	input.type in ingress.aws_types
	some attribute in ingress.aws_exposes(ports.administration)
}

warn contains {
	"msg": "A public load balancer forwards a remote administration port. Make it internal.",
	"attribute": attribute,
} if {
	input.type in {"aws_alb", "aws_elb", "aws_lb"}
	some attribute in ingress.aws_forwards(ports.administration)
}
