# METADATA
# title: Instances with full API scope have their own service account
# description: >-
#   The default account is often Editor of the project, so with the `cloud-platform` scope anything on the instance
#   is too. A function, service or workflow that runs as that account is a warning, and so is the scope that
#   changes instances.
# custom:
#   level: overridable
#   severity: high
#   aliases:
#     [CKV_GCP_30, CKV_GCP_31, CKV2_GCP_1, GCP-0044, AVD-GCP-0044, google-compute-no-default-service-account,
#     GCP-0050, AVD-GCP-0050, google-gke-use-service-account]
#   fix: Set `email` in `service_account` to an account made for this workload.
package stackgate.resource.google_instance_own_service_account

import data.stackgate.lib.builtin.arguments

deny contains {
	"msg": "The default service account has full API scope. Give the instance its own.",
	"attribute": "service_account",
} if {
	input.type in instances
	some account in input.after.service_account
	full_scope(account.scopes)
	default_account(object.get(account, "email", ""))
}

deny contains {
	"msg": "The default service account has full API scope. Give the nodes their own.",
	"attribute": "node_config",
} if {
	input.type in {"google_container_cluster", "google_container_node_pool"}
	not input.after.remove_default_node_pool
	some nodes in input.after.node_config
	powerful(nodes)
}

deny contains {
	"msg": "The default service account has full API scope. Give the nodes their own.",
	"attribute": "node_pool",
} if {
	input.type == "google_container_cluster"
	some pool in input.after.node_pool
	not removed(pool)
	some nodes in pool.node_config
	powerful(nodes)
}

deny contains {
	"msg": "The default service account has full API scope. Set service_account in auto_provisioning_defaults.",
	"attribute": "cluster_autoscaling",
} if {
	input.type == "google_container_cluster"
	not input.after.cluster_autoscaling[0].enabled == false
	powerful(input.after.cluster_autoscaling[0].auto_provisioning_defaults[0])
}

warn contains {
	"msg": "The default service account may change every instance. Give this one its own.",
	"attribute": "service_account",
} if {
	input.type in instances
	some account in input.after.service_account
	some scope in account.scopes
	scope in {"compute-rw", "https://www.googleapis.com/auth/compute"}
	default_account(object.get(account, "email", ""))
	not full_scope(account.scopes)
}

warn contains {"msg": "It runs as the default service account. Give it its own.", "attribute": argument} if {
	argument := serverless[input.type]
	default_account(object.get(input.after, arguments.steps(argument), ""))
}

instances := {
	"google_compute_instance",
	"google_compute_instance_from_template",
	"google_compute_instance_template",
	"google_compute_region_instance_template",
}

serverless := {
	"google_cloud_run_service": "template.spec.service_account_name",
	"google_cloud_run_v2_job": "template.template.service_account",
	"google_cloud_run_v2_service": "template.service_account",
	"google_cloud_run_v2_worker_pool": "template.service_account",
	"google_cloudfunctions2_function": "service_config.service_account_email",
	"google_cloudfunctions_function": "service_account_email",
	"google_workflows_workflow": "service_account",
}

powerful(nodes) if {
	full_scope(nodes.oauth_scopes)
	default_account(object.get(nodes, "service_account", ""))
}

full_scope(scopes) if {
	some scope in scopes
	endswith(scope, "cloud-platform")
}

default_account(email) if email in {"", "default"}

default_account(email) if endswith(email, "-compute@developer.gserviceaccount.com")

default_account(email) if endswith(email, "@appspot.gserviceaccount.com")

removed(pool) if {
	input.after.remove_default_node_pool
	pool.name == "default-pool"
}
