# METADATA
# title: ECS and Batch containers cannot take over their host
# description: >-
#   A privileged container, or one with the host's processes, root or container socket, controls the instance and its
#   role.
# custom:
#   level: overridable
#   severity: high
#   aliases: [CKV_AWS_210, CKV_AWS_334, CKV_AWS_335]
#   fix: Remove `privileged`, `pid_mode = "host"` and the mount, and add only the capabilities that are needed.
package stackgate.resource.aws_containers_not_privileged

import data.stackgate.lib.builtin.pods

deny contains {
	"msg": "A container can take over its host. Remove privileged, or its capability.",
	"attribute": "container_definitions",
} if {
	input.type == "aws_ecs_task_definition"
	not fargate
	json.is_valid(input.after.container_definitions)
	some container in json.unmarshal(input.after.container_definitions)
	privileged(container)
}

deny contains {"msg": "The task shares its host's processes. Remove pid_mode.", "attribute": "pid_mode"} if {
	input.type == "aws_ecs_task_definition"
	input.after.pid_mode == "host"
}

deny contains {
	"msg": "A volume gives control of the host. Remove it, or mount a narrower path.",
	"attribute": "volume",
} if {
	input.type == "aws_ecs_task_definition"
	some volume in input.after.volume
	pods.sensitive_path(volume.host_path)
}

deny contains {
	"msg": "The container can take over its host. Remove privileged.",
	"attribute": "container_properties",
} if {
	input.type == "aws_batch_job_definition"
	json.is_valid(input.after.container_properties)
	privileged(json.unmarshal(input.after.container_properties))
}

deny contains {"msg": "A container can take over its host. Remove privileged.", "attribute": "eks_properties"} if {
	input.type == "aws_batch_job_definition"
	some kind in ["containers", "init_containers"]
	some container in input.after.eks_properties[0].pod_properties[0][kind]
	container.security_context[0].privileged
}

# Fargate refuses such a task.
fargate if "FARGATE" in input.after.requires_compatibilities

privileged(container) if {
	some key in ["privileged", "Privileged"]
	container[key] == true
}

privileged(container) if {
	some capability in container.linuxParameters.capabilities.add
	pods.dangerous(capability)
}
