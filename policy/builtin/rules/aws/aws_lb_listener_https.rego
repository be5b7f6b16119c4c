# METADATA
# title: Load balancers do not serve plain HTTP
# description: Over HTTP, cookies and passwords cross the network in the clear.
# custom:
#   level: advisory
#   severity: medium
#   aliases: [CKV_AWS_2, CKV_AWS_376, CKV2_AWS_20, AWS-0054, AVD-AWS-0054, aws-elb-http-not-used]
#   fix: Make the default action a `redirect` to HTTPS, and serve from an HTTPS listener.
package stackgate.resource.aws_lb_listener_https

import data.stackgate.lib.builtin.arguments

deny contains {"msg": "The listener forwards plain HTTP. Redirect to HTTPS instead.", "attribute": "protocol"} if {
	input.type in {"aws_alb_listener", "aws_lb_listener"}
	plain
	forwards
}

deny contains {"msg": "The listener serves plain HTTP. Use lb_protocol = \"https\".", "attribute": "listener"} if {
	input.type == "aws_elb"
	some listener in input.after.listener
	lower(listener.lb_protocol) == "http"
}

deny contains {
	"msg": "The redirect keeps clients on HTTP. Set protocol = \"HTTPS\" in redirect.",
	"attribute": sprintf("default_action[%d].redirect[0].protocol", [index]),
	"set": "HTTPS",
} if {
	input.type in {"aws_alb_listener", "aws_lb_listener"}
	plain
	some index, action in input.after.default_action
	action.type == "redirect"
	some redirect in action.redirect
	object.get(redirect, "protocol", "#{protocol}") in {"#{protocol}", "HTTP"}
}

deny contains {
	"msg": "A rule of this listener forwards plain HTTP. Move it to an HTTPS listener.",
	"attribute": "protocol",
} if {
	input.type in {"aws_alb_listener", "aws_lb_listener"}
	plain
	not forwards
	some referrer in input.referrers
	referrer.type in {"aws_alb_listener_rule", "aws_lb_listener_rule"}
	some action in referrer.after.action
	action.type == "forward"
}

forwards if {
	some action in input.after.default_action
	action.type == "forward"
}

plain if upper(input.after.protocol) == "HTTP"

# With a port and no certificate, the provider chooses HTTP.
plain if {
	not input.after.protocol
	input.after.port > 0
	not arguments.given("certificate_arn")
}
