# METADATA
# title: EKS clusters keep audit logs
# description: The audit log is the only record of who did what in the cluster, and it is off by default.
# custom:
#   level: advisory
#   severity: low
#   aliases: [CKV_AWS_37, AWS-0038, AVD-AWS-0038, aws-eks-enable-control-plane-logging]
#   fix: Add `"audit"` to `enabled_cluster_log_types`.
package stackgate.resource.aws_eks_audit_logs

deny contains {
	"msg": "Audit logging is off. Add \"audit\" to enabled_cluster_log_types.",
	"attribute": "enabled_cluster_log_types",
} if {
	input.type == "aws_eks_cluster"
	not "audit" in object.get(input.after, "enabled_cluster_log_types", [])
}
