package stackgate.lib.builtin.pods

types := {
	"kubernetes_cron_job",
	"kubernetes_cron_job_v1",
	"kubernetes_daemon_set_v1",
	"kubernetes_daemonset",
	"kubernetes_deployment",
	"kubernetes_deployment_v1",
	"kubernetes_job",
	"kubernetes_job_v1",
	"kubernetes_pod",
	"kubernetes_pod_v1",
	"kubernetes_replication_controller",
	"kubernetes_replication_controller_v1",
	"kubernetes_stateful_set",
	"kubernetes_stateful_set_v1",
}

# attribute is where this kind of workload keeps its pod's spec.
default attribute := "spec.template.spec"

attribute := "spec" if startswith(input.type, "kubernetes_pod")

attribute := "spec.job_template.spec.template.spec" if startswith(input.type, "kubernetes_cron_job")

spec := object.get(input.after, [step | some block in split(attribute, "."); some step in [block, 0]], {})

# containers are keyed by their attribute.
containers[sprintf("%s.%s[%d]", [attribute, kind, index])] := container if {
	some kind in ["container", "init_container"]
	some index, container in spec[kind]
}

# dangerous capabilities are each enough to leave the container.
dangerous(capability) if {
	name := trim_prefix(upper(capability), "CAP_")
	name in {"ALL", "DAC_READ_SEARCH", "SYS_ADMIN", "SYS_MODULE", "SYS_PTRACE", "SYS_RAWIO"}
}

# sensitive_path is one on the node that gives control of it.
sensitive_path(path) if regex.match(`^/+(boot|dev|etc|home|proc|root|run|sys|usr|var|var/lib|var/run)?/*$`, path)

sensitive_path(path) if regex.match(`^/(var/)?(lib|run)/(containerd|crio|docker|etcd|kubelet)/?$`, path)

sensitive_path(path) if regex.match(`^/etc/(cron|kubernetes(/?$|/(manifests|pki))|passwd|shadow|ssh|sudoers)`, path)

sensitive_path(path) if regex.match(`^/(etc/systemd|root/|var/spool|(usr/)?s?bin/?$)`, path)

sensitive_path(path) if regex.match(`(containerd|crio|docker|dockershim)\.sock$`, path)
