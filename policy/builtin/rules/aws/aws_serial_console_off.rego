# METADATA
# title: The EC2 serial console is off
# description: The serial console reaches an instance past its security groups and network ACLs.
# custom:
#   level: overridable
#   severity: high
#   fix: Set `enabled = false`.
package stackgate.resource.aws_serial_console_off

deny contains {
	"msg": "The serial console is on for the account. Set enabled = false.",
	"attribute": "enabled",
	"set": false,
} if {
	input.type == "aws_ec2_serial_console_access"
	object.get(input.after, "enabled", true)
}
