# METADATA
# title: Load balancers require TLS 1.2
# description: >-
#   TLS 1.0 and 1.1 have known weaknesses and were withdrawn in 2021. The default policy still accepts them.
# custom:
#   level: advisory
#   severity: medium
#   aliases: [CKV_AWS_103, CKV_AWS_213, AWS-0047, AVD-AWS-0047, aws-elb-use-secure-tls-policy]
#   fix: Set `ssl_policy = "ELBSecurityPolicy-TLS13-1-2-2021-06"`, or a stricter one.
package stackgate.resource.aws_lb_listener_modern_tls

import data.stackgate.lib.builtin.arguments

deny contains {
	"msg": "The listener accepts TLS 1.0 or 1.1. Set an ssl_policy that starts at 1.2.",
	"attribute": "ssl_policy", "set": "ELBSecurityPolicy-TLS13-1-2-2021-06",
} if {
	input.type in {"aws_alb_listener", "aws_lb_listener"}
	encrypted
	old_policy(object.get(input.after, "ssl_policy", "ELBSecurityPolicy-2016-08"))
}

deny contains {"msg": "The policy accepts TLS 1.1 or older. Turn those protocols off.", "attribute": "attribute"} if {
	input.type == "aws_lb_ssl_negotiation_policy"
	some attribute in input.after.attribute
	old(attribute)
}

deny contains {
	"msg": "The policy accepts TLS 1.1 or older. Turn those protocols off.",
	"attribute": "policy_attribute",
} if {
	input.type == "aws_load_balancer_policy"
	some attribute in input.after.policy_attribute
	old(attribute)
}

old(attribute) if {
	attribute.name in {"Protocol-SSLv3", "Protocol-TLSv1", "Protocol-TLSv1.1"}
	arguments.on(attribute.value)
}

old(attribute) if {
	attribute.name == "Reference-Security-Policy"
	old_policy(attribute.value)
}

old_policy(name) if regex.match(`^ELBSecurityPolicy-(201[1-6]-|FS-2018-|(TLS|TLS13|FS)-1-[01]-)`, name)

encrypted if upper(input.after.protocol) in {"HTTPS", "TLS"}

# With a certificate, the protocol defaults to HTTPS.
encrypted if {
	not input.after.protocol
	arguments.given("certificate_arn")
}
