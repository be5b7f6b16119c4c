# Reads what Google Cloud IAM resources grant. Every service has the same three types for it.
package stackgate.lib.builtin.bindings

# argument is the one that holds the members.
argument := "member" if {
	startswith(input.type, "google_")
	endswith(input.type, "_iam_member")
}

argument := "members" if {
	startswith(input.type, "google_")
	endswith(input.type, "_iam_binding")
}

argument := "policy_data" if {
	startswith(input.type, "google_")
	endswith(input.type, "_iam_policy")
}

# granted lists the bindings, each with a role, members and perhaps a condition.
granted := [{"role": object.get(input.after, "role", ""), "members": members, "condition": condition}] if {
	argument != "policy_data"
	condition := count(object.get(input.after, "condition", [])) > 0
} else := [{"role": object.get(binding, "role", ""), "members": binding.members, "condition": condition} |
	json.is_valid(input.after.policy_data)
	some binding in json.unmarshal(input.after.policy_data).bindings
	condition := object.get(binding, "condition", false) != false
]

members := [object.get(input.after, "member", "")] if {
	argument == "member"
} else := object.get(input.after, "members", [""])

# everyone has the members that any stranger is, or can become.
everyone := {"allUsers", "allAuthenticatedUsers", "domain:gmail.com"}

# invokers only call a service, as the public is often meant to.
invokers := {"roles/cloudfunctions.invoker", "roles/run.invoker", "roles/run.servicesInvoker"}

# broad_types grant a role on everything in a project, folder or organization.
broad_types := {
	"google_folder_iam_binding",
	"google_folder_iam_member",
	"google_folder_iam_policy",
	"google_organization_iam_binding",
	"google_organization_iam_member",
	"google_organization_iam_policy",
	"google_project_iam_binding",
	"google_project_iam_member",
	"google_project_iam_policy",
}

default role_attribute := "role"

role_attribute := "policy_data" if argument == "policy_data"

escalating_roles := {
	"roles/cloudbuild.builds.editor", "roles/deploymentmanager.editor", "roles/iam.organizationRoleAdmin",
	"roles/iam.roleAdmin", "roles/iam.securityAdmin", "roles/iam.serviceAccountAdmin",
	"roles/iam.serviceAccountKeyAdmin", "roles/iam.serviceAccountTokenCreator", "roles/resourcemanager.folderAdmin",
	"roles/resourcemanager.folderIamAdmin", "roles/resourcemanager.organizationAdmin",
	"roles/resourcemanager.projectIamAdmin",
}

escalating_permissions := {
	"cloudbuild.builds.create", "deploymentmanager.deployments.create", "iam.roles.update",
	"iam.serviceAccountKeys.create", "iam.serviceAccounts.getAccessToken", "iam.serviceAccounts.implicitDelegation",
	"iam.serviceAccounts.setIamPolicy", "iam.serviceAccounts.signBlob", "iam.serviceAccounts.signJwt",
	"resourcemanager.folders.setIamPolicy", "resourcemanager.organizations.setIamPolicy",
	"resourcemanager.projects.setIamPolicy",
}

# launches run the holder's code as a service account that it may act as.
launches := {
	"aiplatform.customJobs.create", "appengine.versions.create", "batch.jobs.create", "cloudfunctions.functions.create",
	"cloudfunctions.functions.update", "cloudscheduler.jobs.create", "cloudscheduler.jobs.update",
	"composer.environments.create", "compute.instances.create", "compute.instances.osAdminLogin",
	"compute.instances.osLogin", "compute.instances.setMetadata", "compute.instances.setServiceAccount",
	"compute.projects.setCommonInstanceMetadata", "container.clusters.create", "dataflow.jobs.create",
	"dataproc.clusters.create", "notebooks.instances.create", "run.jobs.create", "run.jobs.update",
	"run.services.create", "run.services.update", "workflows.workflows.create", "workflows.workflows.update",
}

# takeovers give what other identities have, short of Owner. Each says what its holder can do.
takeovers := {
	"act as any service account": {"iam.serviceAccounts.getOpenIdToken", "storage.hmacKeys.create"},
	"add a way to sign in": {
		"iam.workloadIdentityPoolProviders.create", "iam.workloadIdentityPoolProviders.update",
		"roles/iam.workloadIdentityPoolAdmin",
	},
	"lift the organization's safeguards": {"orgpolicy.policy.set", "roles/orgpolicy.policyAdmin"},
	"open any bucket": {"storage.buckets.setIamPolicy"},
	"read every secret": {
		"roles/secretmanager.admin", "roles/secretmanager.secretAccessor",
		"secretmanager.secrets.setIamPolicy", "secretmanager.versions.access",
	},
	"use any instance's service account": {
		"compute.instances.setMetadata", "compute.projects.setCommonInstanceMetadata", "dataproc.jobs.create",
		"roles/composer.admin", "roles/compute.admin", "roles/compute.instanceAdmin", "roles/compute.instanceAdmin.v1",
		"roles/container.admin", "roles/dataproc.admin",
	},
}

# signs_pushes is the grant that Google asks for, so that Pub/Sub can sign the requests of a push subscription.
signs_pushes(binding) if {
	binding.role == "roles/iam.serviceAccountTokenCreator"
	every member in binding.members {
		startswith(member, "serviceAccount:service-")
		endswith(member, "@gcp-sa-pubsub.iam.gserviceaccount.com")
	}
}
