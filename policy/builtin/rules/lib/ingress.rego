# Each cloud's ways to open ports to the internet. Each function returns the attributes that open one of the
# wanted ports.
package stackgate.lib.builtin.ingress

import data.stackgate.lib.builtin.addresses
import data.stackgate.lib.builtin.arguments
import data.stackgate.lib.builtin.ports

aws_types := {
	"aws_default_security_group",
	"aws_ec2_managed_prefix_list",
	"aws_eks_node_group",
	"aws_elastic_beanstalk_environment",
	"aws_gamelift_fleet",
	"aws_lightsail_instance_public_ports",
	"aws_security_group",
	"aws_security_group_rule",
	"aws_vpc_security_group_ingress_rule",
}

aws_exposes(wanted) := {"ingress" |
	some rule in input.after.ingress
	aws_reaches(rule.protocol, rule, wanted)
	some field in ["cidr_blocks", "ipv6_cidr_blocks"]
	addresses.internet(rule[field])
} if {
	input.type in {"aws_default_security_group", "aws_security_group"}
}

aws_exposes(wanted) := {field |
	input.after.type == "ingress"
	aws_reaches(input.after.protocol, input.after, wanted)
	some field in ["cidr_blocks", "ipv6_cidr_blocks"]
	addresses.internet(input.after[field])
} if {
	input.type == "aws_security_group_rule"
}

aws_exposes(wanted) := {field |
	aws_reaches(input.after.ip_protocol, input.after, wanted)
	some field in ["cidr_ipv4", "cidr_ipv6"]
	addresses.internet([input.after[field]])
} if {
	input.type == "aws_vpc_security_group_ingress_rule"
}

aws_exposes(wanted) := {"ec2_inbound_permission" |
	some rule in input.after.ec2_inbound_permission
	aws_reaches(rule.protocol, rule, wanted)
	addresses.internet([rule.ip_range])
} if {
	input.type == "aws_gamelift_fleet"
}

aws_exposes(wanted) := {"port_info" |
	some rule in input.after.port_info
	aws_reaches(rule.protocol, rule, wanted)
	lightsail_open(rule)
} if {
	input.type == "aws_lightsail_instance_public_ports"
}

# A prefix list is as open as the rules that take it as their source.
aws_exposes(wanted) := {"entry"} if {
	input.type == "aws_ec2_managed_prefix_list"
	some referrer in input.referrers
	aws_rule_reaches(referrer, wanted)
	addresses.internet([entry.cidr | some entry in input.after.entry])
}

# With a key and no source groups, EKS opens SSH to 0.0.0.0/0.
aws_exposes(wanted) := {"remote_access"} if {
	input.type == "aws_eks_node_group"
	22 in wanted
	not arguments.given_in("remote_access", 0, "source_security_group_ids")
	arguments.given_in("remote_access", 0, "ec2_ssh_key")
}

# The setting is "protocol, first port, last port, source".
aws_exposes(wanted) := {"setting"} if {
	input.type == "aws_elastic_beanstalk_environment"
	some setting in input.after.setting
	setting.name == "SSHSourceRestriction"
	[protocol, low, high, source] := split(replace(setting.value, " ", ""), ",")
	ports.covers(concat("-", [low, high]), ports.over(protocol, wanted))
	addresses.internet([source])
}

# aws_forwards is for public load balancers, where a security group may still have the last word.
aws_forwards(wanted) := {"listener"} if {
	input.type == "aws_elb"
	some listener in input.after.listener
	listener.instance_port in wanted
	not input.after.internal
}

aws_forwards(wanted) := {"internal"} if {
	input.type in {"aws_alb", "aws_lb"}
	input.after.load_balancer_type == "network"
	not input.after.internal
	some referrer in input.referrers
	referrer.type in {"aws_alb_listener", "aws_lb_listener"}
	referrer.after.port in wanted
}

aws_rule_reaches(rule, wanted) if {
	rule.type == "aws_vpc_security_group_ingress_rule"
	rule.attribute == "prefix_list_id"
	aws_reaches(rule.after.ip_protocol, rule.after, wanted)
}

aws_rule_reaches(rule, wanted) if {
	rule.type == "aws_security_group_rule"
	rule.attribute == "prefix_list_ids"
	rule.after.type == "ingress"
	aws_reaches(rule.after.protocol, rule.after, wanted)
}

aws_reaches(protocol, _, _) if lower(protocol) in {"-1", "all"}

aws_reaches(protocol, rule, wanted) if ports.between(rule.from_port, rule.to_port, ports.over(protocol, wanted))

lightsail_open(rule) if addresses.internet(array.concat(list(rule, "cidrs"), list(rule, "ipv6_cidrs")))

lightsail_open(rule) if {
	not rule.cidrs[0]
	not rule.ipv6_cidrs[0]
	not rule.cidr_list_aliases[0]
}

list(rule, name) := object.get(rule, name, [])

azure_types := {
	"azurerm_batch_pool",
	"azurerm_firewall_nat_rule_collection",
	"azurerm_firewall_policy_rule_collection_group",
	"azurerm_lb",
	"azurerm_network_manager_admin_rule",
	"azurerm_network_security_group",
	"azurerm_network_security_rule",
}

azure_exposes(wanted) := {"source_address_prefix"} if {
	input.type == "azurerm_network_security_rule"
	azure_admits(input.after, wanted)
}

azure_exposes(wanted) := {"security_rule"} if {
	input.type == "azurerm_network_security_group"
	some rule in input.after.security_rule
	azure_admits(rule, wanted)
}

azure_exposes(wanted) := {"rule"} if {
	input.type == "azurerm_firewall_nat_rule_collection"
	some rule in input.after.rule
	azure_forwards(rule, wanted)
}

azure_exposes(wanted) := {"nat_rule_collection"} if {
	input.type == "azurerm_firewall_policy_rule_collection_group"
	some collection in input.after.nat_rule_collection
	some rule in collection.rule
	azure_forwards(rule, wanted)
}

# "Allow" leaves the last word to the security groups.
azure_exposes(wanted) := {"source"} if {
	input.type == "azurerm_network_manager_admin_rule"
	input.after.action == "AlwaysAllow"
	input.after.direction == "Inbound"
	any_port(list(input.after, "destination_port_ranges"), ports.over(input.after.protocol, wanted))
	addresses.internet([source.address_prefix | some source in input.after.source])
}

azure_exposes(wanted) := {"network_configuration"} if {
	input.type == "azurerm_batch_pool"
	some endpoint in input.after.network_configuration[0].endpoint_configuration
	endpoint.backend_port in ports.over(endpoint.protocol, wanted)
	batch_open(list(endpoint, "network_security_group_rules"))
}

# A Basic load balancer is open unless a security group says otherwise. The others are closed unless one does.
azure_exposes(wanted) := {"frontend_ip_configuration"} if {
	input.type == "azurerm_lb"
	input.after.sku == "Basic"
	azure_balances(wanted)
}

azure_balances(wanted) if {
	some referrer in input.referrers
	referrer.type in {"azurerm_lb_nat_pool", "azurerm_lb_nat_rule", "azurerm_lb_rule"}
	referrer.after.backend_port in ports.over(referrer.after.protocol, wanted)
	some index, frontend in input.after.frontend_ip_configuration
	frontend.name == referrer.after.frontend_ip_configuration_name
	not arguments.given_in("frontend_ip_configuration", index, "subnet_id")
}

batch_open([])

batch_open(rules) if addresses.internet([rule.source_address_prefix | some rule in rules; rule.access == "Allow"])

azure_admits(rule, wanted) if {
	lower(rule.access) == "allow"
	lower(rule.direction) == "inbound"
	some range in one_or_many(rule, "destination_port_range", "destination_port_ranges")
	ports.covers(range, ports.over(rule.protocol, wanted))
	addresses.internet(one_or_many(rule, "source_address_prefix", "source_address_prefixes"))
}

azure_forwards(rule, wanted) if {
	some protocol in rule.protocols
	ports.covers(sprintf("%v", [rule.translated_port]), ports.over(protocol, wanted))
	addresses.internet(rule.source_addresses)
}

one_or_many(rule, one, many) := array.concat([object.get(rule, one, "")], list(rule, many))

google_types := {
	"google_compute_firewall",
	"google_compute_firewall_policy_rule",
	"google_compute_firewall_policy_with_rules",
	"google_compute_network_firewall_policy_rule",
	"google_compute_network_firewall_policy_with_rules",
	"google_compute_region_network_firewall_policy_rule",
	"google_compute_region_network_firewall_policy_with_rules",
}

google_exposes(wanted) := {"source_ranges"} if {
	input.type == "google_compute_firewall"
	google_inbound(input.after)
	some allowed in input.after.allow
	google_reaches(allowed.protocol, allowed, wanted)
	google_open
}

google_exposes(wanted) := {"match.src_ip_ranges"} if {
	endswith(input.type, "_policy_rule")
	google_admits(input.after, "layer4_configs", wanted)
}

google_exposes(wanted) := {"rule"} if {
	endswith(input.type, "_with_rules")
	some rule in input.after.rule
	google_admits(rule, "layer4_config", wanted)
}

google_inbound(rule) if {
	not rule.disabled
	upper(object.get(rule, "direction", "")) in {"", "INGRESS"}
}

google_open if addresses.internet(input.after.source_ranges)

# A rule with no source at all is for 0.0.0.0/0.
google_open if {
	not input.after.source_ranges[0]
	not input.after.source_tags[0]
	not input.after.source_service_accounts[0]
}

google_admits(rule, block, wanted) if {
	rule.action == "allow"
	google_inbound(rule)
	some allowed in rule.match[0][block]
	google_reaches(allowed.ip_protocol, allowed, wanted)
	addresses.internet(rule.match[0].src_ip_ranges)
}

google_reaches(protocol, allowed, wanted) if any_port(list(allowed, "ports"), ports.over(protocol, wanted))

# With no ports listed, all are open.
any_port([], _)

any_port(ranges, wanted) if {
	some range in ranges
	ports.covers(range, wanted)
}
