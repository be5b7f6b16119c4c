# METADATA
# title: Google Cloud services ask who is calling
# description: >-
#   A MySQL user with no password is open to whoever reaches the instance, and so is a Firebase database whose rules
#   always allow. Cloud Run services and functions that anyone may call are a warning, since many are meant for the
#   public.
# custom:
#   level: overridable
#   severity: high
#   aliases: [CKV_GCP_102, CKV_GCP_107, CKV2_GCP_7]
#   fix: Set a password, or name who may invoke the service.
package stackgate.resource.google_sign_in_required

import data.stackgate.lib.builtin.arguments
import data.stackgate.lib.builtin.bindings

deny contains {"msg": "The user has no password. Set password_wo, or use an IAM user.", "attribute": "password"} if {
	input.type == "google_sql_user"
	arguments.given("host")
	object.get(input.after, "type", "") in {"", "BUILT_IN"}
	not arguments.given("password")
	not arguments.given("password_wo")
	not input.after.password_wo_version

	# Only the Cloud SQL Auth Proxy, which asks IAM, connects from this host.
	not startswith(input.after.host, "cloudsqlproxy~")
}

deny contains {"msg": "The rules let anyone write. Test request.auth.", "attribute": "source"} if {
	input.type == "google_firebaserules_ruleset"
	some file in input.after.source[0].files
	regex.match(`allow[\w\s,]*\b(write|create|update|delete)\b[\w\s,]*(:\s*if\s+true\s*)?[;}]`, file.content)
}

warn contains {"msg": "Anyone can call this service. Name the invokers.", "attribute": argument} if {
	argument := bindings.argument
	some binding in bindings.granted
	binding.role in bindings.invokers
	some member in binding.members
	member in bindings.everyone
}

warn contains {
	"msg": "Anyone can call this service. Set invoker_iam_disabled = false.",
	"attribute": "invoker_iam_disabled",
	"set": false,
} if {
	input.type == "google_cloud_run_v2_service"
	input.after.invoker_iam_disabled == true
}
