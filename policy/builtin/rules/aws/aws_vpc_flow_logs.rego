# METADATA
# title: VPCs have flow logs
# description: Flow logs are the record of which addresses talked to each other, and cannot be made after an incident.
# custom:
#   level: advisory
#   severity: low
#   aliases: [CKV2_AWS_11, AWS-0178, AVD-AWS-0178, aws-ec2-require-vpc-flow-logs-for-all-vpcs]
#   fix: Add an `aws_flow_log` whose `vpc_id` refers to this resource.
package stackgate.resource.aws_vpc_flow_logs

deny contains {"msg": "No flow log refers to this VPC. Add an aws_flow_log."} if {
	input.type == "aws_vpc"
	not logged
}

logged if {
	some referrer in input.referrers
	referrer.type == "aws_flow_log"
}
