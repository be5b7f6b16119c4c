# METADATA
# title: Serial consoles are off
# description: >-
#   The serial console takes connections from any address, past every firewall. Turning OS Login off is a warning,
#   since keys in metadata are not tied to IAM.
# custom:
#   level: overridable
#   severity: high
#   aliases:
#     [CKV_GCP_33, CKV_GCP_34, CKV_GCP_35, GCP-0032, AVD-GCP-0032, google-compute-no-serial-port, GCP-0036,
#     AVD-GCP-0036, google-compute-no-oslogin-override, GCP-0042, AVD-GCP-0042, google-compute-project-level-oslogin]
#   fix: Remove `serial-port-enable` from the metadata.
package stackgate.resource.google_serial_console_off

import data.stackgate.lib.builtin.arguments

deny contains {
	"msg": "The serial console is on. Set serial-port-enable to \"false\".",
	"attribute": sprintf(`%s["serial-port-enable"]`, [replace(argument, ".", "[0].")]),
	"set": "false",
} if {
	argument := holders[input.type]
	arguments.on(arguments.value(argument)["serial-port-enable"])
}

deny contains {
	"msg": "The serial console is on. Set serial-port-enable to \"false\".",
	"attribute": "value",
	"set": "false",
} if {
	input.type == "google_compute_project_metadata_item"
	input.after.key == "serial-port-enable"
	arguments.on(input.after.value)
}

warn contains {
	"msg": "OS Login is off, so SSH keys outlive their owners. Set enable-oslogin to \"true\".",
	"attribute": argument,
} if {
	argument := holders[input.type]
	arguments.off(arguments.value(argument)["enable-oslogin"])
}

warn contains {
	"msg": "OS Login is off, so SSH keys outlive their owners. Set enable-oslogin to \"true\".",
	"attribute": "value",
	"set": "true",
} if {
	input.type == "google_compute_project_metadata_item"
	input.after.key == "enable-oslogin"
	arguments.off(input.after.value)
}

holders := {
	"google_compute_instance": "metadata",
	"google_compute_instance_from_template": "metadata",
	"google_compute_instance_group_manager": "all_instances_config.metadata",
	"google_compute_instance_template": "metadata",
	"google_compute_per_instance_config": "preserved_state.metadata",
	"google_compute_project_metadata": "metadata",
	"google_compute_region_instance_group_manager": "all_instances_config.metadata",
	"google_compute_region_instance_template": "metadata",
	"google_compute_region_per_instance_config": "preserved_state.metadata",
	"google_container_cluster": "node_config.metadata",
	"google_container_node_pool": "node_config.metadata",
	"google_dataproc_cluster": "cluster_config.gce_cluster_config.metadata",
	"google_dataproc_workflow_template": "placement.managed_cluster.config.gce_cluster_config.metadata",
	"google_notebooks_instance": "metadata",
	"google_notebooks_runtime": "virtual_machine.virtual_machine_config.metadata",
	"google_workbench_instance": "gce_setup.metadata",
}
