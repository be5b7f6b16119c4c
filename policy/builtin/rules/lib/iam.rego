# Reads AWS policy documents: what they grant, and to whom. A document may have unknown leaves, so each test reads no
# more than it needs.
package stackgate.lib.builtin.iam

import data.stackgate.lib.builtin.addresses
import data.stackgate.lib.builtin.arguments

identity_policies := {
	"aws_iam_group_policy": "policy",
	"aws_iam_policy": "policy",
	"aws_iam_role": "inline_policy",
	"aws_iam_role_policy": "policy",
	"aws_iam_user_policy": "policy",
	"aws_iot_policy": "policy",
	"aws_ssoadmin_permission_set_inline_policy": "inline_policy",
}

resource_policies := {
	"aws_acmpca_policy": "policy",
	"aws_api_gateway_domain_name": "policy",
	"aws_api_gateway_rest_api": "policy",
	"aws_api_gateway_rest_api_policy": "policy",
	"aws_backup_vault_policy": "policy",
	"aws_cloudsearch_domain_service_access_policy": "access_policy",
	"aws_cloudwatch_event_bus_policy": "policy",
	"aws_cloudwatch_log_destination_policy": "access_policy",
	"aws_cloudwatch_log_resource_policy": "policy_document",
	"aws_codeartifact_domain_permissions_policy": "policy_document",
	"aws_codeartifact_repository_permissions_policy": "policy_document",
	"aws_codebuild_resource_policy": "policy",
	"aws_dynamodb_resource_policy": "policy",
	"aws_ecr_registry_policy": "policy",
	"aws_ecr_repository_policy": "policy",
	"aws_efs_file_system_policy": "policy",
	"aws_elasticsearch_domain": "access_policies",
	"aws_elasticsearch_domain_policy": "access_policies",
	"aws_fsx_s3_access_point_attachment": "s3_access_point.policy",
	"aws_glacier_vault": "access_policy",
	"aws_glacier_vault_lock": "policy",
	"aws_glue_resource_policy": "policy",
	"aws_kinesis_resource_policy": "policy",
	"aws_kms_external_key": "policy",
	"aws_kms_key": "policy",
	"aws_kms_key_policy": "policy",
	"aws_kms_replica_external_key": "policy",
	"aws_kms_replica_key": "policy",
	"aws_media_store_container_policy": "policy",
	"aws_msk_cluster_policy": "policy",
	"aws_networkfirewall_resource_policy": "policy",
	"aws_oam_sink_policy": "policy",
	"aws_opensearch_domain": "access_policies",
	"aws_opensearch_domain_policy": "access_policies",
	"aws_prometheus_resource_policy": "policy_document",
	"aws_redshift_resource_policy": "policy",
	"aws_redshiftserverless_resource_policy": "policy",
	"aws_s3_access_point": "policy",
	"aws_s3_bucket": "policy",
	"aws_s3_bucket_policy": "policy",
	"aws_s3control_access_grants_instance_resource_policy": "policy",
	"aws_s3control_access_point_policy": "policy",
	"aws_s3control_bucket_policy": "policy",
	"aws_s3control_multi_region_access_point_policy": "details.policy",
	"aws_s3control_object_lambda_access_point_policy": "policy",
	"aws_s3files_file_system_policy": "policy",
	"aws_s3tables_table_bucket_policy": "resource_policy",
	"aws_s3tables_table_policy": "resource_policy",
	"aws_s3vectors_vector_bucket_policy": "policy",
	"aws_sagemaker_model_package_group_policy": "resource_policy",
	"aws_schemas_registry_policy": "policy",
	"aws_secretsmanager_secret": "policy",
	"aws_secretsmanager_secret_policy": "policy",
	"aws_ses_identity_policy": "policy",
	"aws_sesv2_email_identity_policy": "policy",
	"aws_sns_topic": "policy",
	"aws_sns_topic_policy": "policy",
	"aws_sqs_queue": "policy",
	"aws_sqs_queue_policy": "policy",
	"aws_vpclattice_auth_policy": "policy",
	"aws_vpclattice_resource_policy": "policy",
	"aws_xray_resource_policy": "policy_document",
}

# held lists the documents that say what an identity may do.
held := [inline.policy | some inline in input.after.inline_policy] if {
	input.type == "aws_iam_role"
} else := [input.after.inline_policy] if {
	input.type == "aws_ssoadmin_permission_set_inline_policy"
} else := [input.after.policy]

# AWS takes either one value or a list in most places.
listed(value) := value if is_array(value)

listed(value) := [value] if not is_array(value)

statements(document, effect) := [statement |
	json.is_valid(document)
	some statement in listed(json.unmarshal(document).Statement)
	statement.Effect == effect
]

allows(document) := statements(document, "Allow")

# includes reports whether a statement applies to an action, which is given in lower case.
includes(statement, action) if matches(statement.Action, action)

includes(statement, action) if {
	excepted := statement.NotAction
	not matches(excepted, action)
}

matches(patterns, action) if action in matching(patterns, {action})

# matching gives those of the actions that one of the patterns stands for.
matching(patterns, actions) := {action |
	some pattern in listed(patterns)
	is_string(pattern)
	some action in stands_for(lower(pattern), actions)
}

stands_for(pattern, actions) := {action | some action in actions; glob.match(pattern, null, action)} if {
	regex.match(`^[\w:-]*[*?][\w:*?-]*$`, pattern)
} else := actions & {pattern}

# may_include is a quick test that rules out most statements. The actions are in lower case, each after a space.
may_include(statement, _) if statement.NotAction

may_include(statement, actions) if {
	some pattern in listed(statement.Action)
	is_string(pattern)
	contains(actions, concat("", [" ", split(replace(lower(pattern), "?", "*"), "*")[0]]))
}

# among gives those of the actions that a statement applies to.
among(statement, actions) := matching(statement.Action, actions)

among(statement, actions) := actions - matching(statement.NotAction, actions)

everywhere(statement) if {
	some resource in listed(statement.Resource)
	resource in {"*", "arn:*", "arn:*:*:*:*:*", "arn:aws:*:*:*:*"}
}

everywhere(statement) if statement.NotResource

# limited reports whether a condition takes some of a grant's power. One on how its holder signs in does not.
limited(statement) if {
	some tests in statement.Condition
	some key, _ in tests
	not lower(key) in circumstances
}

circumstances := {
	"aws:currenttime", "aws:epochtime", "aws:multifactorauthage", "aws:multifactorauthpresent", "aws:referer",
	"aws:securetransport", "aws:sourceip", "aws:sourcevpc", "aws:sourcevpce", "aws:tokenissuetime", "aws:useragent",
	"aws:vpcsourceip", "s3:tlsversion",
}

# forbidden gives those of the actions that the document itself takes away, everywhere and always.
forbidden(document, actions) := {action |
	some statement in statements(document, "Deny")
	not statement.Condition
	"*" in listed(statement.Resource)
	some action in among(statement, actions)
}

# usable gives those of the actions that a statement allows, and its document does not take away.
usable(document, statement, actions) := among(statement, actions) - forbidden(document, actions)

# grants lists the statements that allow an identity something, each with its document.
grants := [[document, statement] | some document in held; some statement in allows(document)]

# unrestricted lists those that allow their actions on every resource.
unrestricted := [[document, statement] |
	some [document, statement] in grants
	everywhere(statement)
	not limited(statement)
]

administrator if {
	some [_, statement] in unrestricted
	some action in listed(statement.Action)
	is_string(action)
	lower(action) in {"*", "*:*", "iam:*"}
}

administrator if {
	some [document, statement] in unrestricted
	statement.NotAction
	count(usable(document, statement, {"iam:attachrolepolicy", "iam:attachuserpolicy", "iam:putrolepolicy"})) > 0
}

# public reports whether a resource or trust policy lets strangers in.
public(document) if {
	some statement in allows(document)
	everyone(statement)
	not narrowed(statement)
	not fenced(document, statement)
}

everyone(statement) if statement.Principal == "*"

everyone(statement) if statement.NotPrincipal

everyone(statement) if {
	some kind in ["AWS", "CanonicalUser", "*"]
	some principal in listed(statement.Principal[kind])
	principal in {"*", "arn:aws:iam::*:root", "arn:aws:iam::*:*"}
}

# caller_keys say who or where the caller is, and cannot be chosen by a stranger. Tags, user names,
# external ids, referers and the service that a call comes through can.
caller_keys := {
	"aws:principalaccount", "aws:principalarn", "aws:principalorgid", "aws:principalorgpaths",
	"aws:principalservicename", "aws:principalservicenameslist", "aws:sourceaccount", "aws:sourcearn",
	"aws:sourceorgid", "aws:sourceorgpaths", "aws:sourceowner", "aws:sourcevpc", "aws:sourcevpcarn", "aws:sourcevpce",
	"aws:userid", "aws:vpceaccount", "aws:vpceorgid", "aws:vpceorgpaths", "elasticfilesystem:accesspointarn",
	"kms:calleraccount", "lambda:eventsourcetoken", "s3:dataaccesspointaccount", "s3:dataaccesspointarn",
	"sns:endpoint", "vpc-lattice-svcs:sourcevpc", "vpc-lattice-svcs:sourcevpcowneraccount",
}

narrowed(statement) if {
	some operator, tests in statement.Condition
	some key, values in tests
	demands(statement, operator, key)
	identifies(operator, lower(key), listed(values))
}

# demands reports whether a test fails for every request but those with one of its values.
demands(statement, operator, key) if {
	not contains(operator, "Not")
	operator != "Null"
	present(statement, operator, key)
}

# These operators hold for a request that lacks the key, unless Null rules that out or every request has it.
present(_, operator, _) if not regex.match(`^ForAllValues:|IfExists$`, operator)

present(statement, _, key) if arguments.off(listed(statement.Condition.Null[key])[0])

present(_, _, key) if lower(key) in {"aws:principalaccount", "aws:userid"}

identifies(operator, key, values) if {
	key in caller_keys
	every value in values {
		not open_pattern(operator, value)
	}
}

identifies(_, "aws:sourceip", values) if not addresses.internet(values)

identifies(_, key, [value]) if {
	key in {"aws:principalisawsservice", "elasticfilesystem:accessedviamounttarget"}
	arguments.on(value)
}

identifies(_, "s3:accesspointnetworkorigin", ["VPC"])

identifies(_, "aws:resourceaccount", ["${aws:PrincipalAccount}"])

identifies(_, "aws:resourceorgid", ["${aws:PrincipalOrgID}"])

# open_pattern has a wildcard where the account, organization, network or bucket belongs.
open_pattern(operator, value) if {
	wildcards(operator, value)

	# A bucket's name is its own, whatever the account.
	not regex.match(`^arn:[^:]*:s3:[^:]*:[^:]*:[^*?]`, value)
	regex.match(`^(o-|vpce?-)?[*?]+(:|/|$)|^arn:([^:]*:){0,3}\*$|^arn:([^:]*:){3}:?[*?]+(:|/|$)`, value)
}

wildcards(operator, value) if {
	not contains(operator, "StringEquals")
	is_string(value)
	some wildcard in ["*", "?"]
	contains(value, wildcard)
}

# fenced reports whether another statement denies the same to all but some callers.
fenced(document, allowed) if {
	some statement in statements(document, "Deny")
	everyone(statement)
	shuts_out(statement)
	every action in listed(allowed.Action) {
		includes(statement, lower(action))
	}
	every resource in listed(object.get(allowed, "Resource", [])) {
		reaches(statement, resource)
	}
}

# All of a statement's tests must hold for it to deny, so each has to be true of a stranger.
shuts_out(statement) if {
	every operator, tests in statement.Condition {
		contains(operator, "Not")
		every key, values in tests {
			identifies(replace(operator, "Not", ""), lower(key), listed(values))
		}
	}
}

reaches(statement, resource) if {
	some denied in listed(statement.Resource)
	denied in ["*", resource]
}

reaches(statement, resource) if {
	some denied in listed(statement.Resource)
	endswith(denied, "*")
	startswith(resource, trim_suffix(denied, "*"))
}

# lambda_source holds for an aws_lambda_permission that says whose calls it admits.
lambda_source if {
	some argument in ["source_account", "principal_org_id"]
	arguments.given(argument)
}

lambda_source if ["source_arn"] in input.unknown

lambda_source if {
	input.after.source_arn != ""
	not open_pattern("ArnLike", input.after.source_arn)
}

# services gives those that a document lets in on behalf of any account.
services(document, wanted) := {service |
	some statement in allows(document)
	not narrowed(statement)
	some service in wanted
	some principal in listed(statement.Principal.Service)
	startswith(principal, concat(".", [service, "amazonaws."]))
}

# shared_issuers give tokens to anyone who signs up. Each has the claims that tell one customer from another.
shared_issuers := {
	"accounts.google.com": ["aud", "email", "oaud", "sub"],
	"agent.buildkite.com": ["sub"],
	"api.pulumi.com/oidc": ["aud", "sub"],
	"app.eu.terraform.io": ["sub"],
	"app.terraform.io": ["sub"],
	"cognito-identity.amazonaws.com": ["aud", "sub"],
	"gitlab.com": ["namespace_id", "namespace_path", "project_id", "project_path", "sub"],
	"graph.facebook.com": ["app_id", "id"],
	"oidc.codefresh.io": ["sub"],
	"oidc.vercel.com": ["aud", "sub"],
	"scalr.io": ["sub"],
	"token.actions.githubusercontent.com": [
		"job_workflow_ref", "repository", "repository_id",
		"repository_owner", "repository_owner_id", "sub",
	],
	"www.amazon.com": ["app_id", "user_id"],
}

# open_issuers gives the shared issuers of which a trust policy admits every customer.
open_issuers(document) := {issuer |
	some statement in allows(document)
	statement.Principal.Federated
	not saml(statement)
	not names_subject(statement, ["sub"])
	some issuer, claims in shared_issuers
	trusts(statement, issuer)
	not names_subject(statement, claims)
}

saml(statement) if {
	includes(statement, "sts:assumerolewithsaml")
	not includes(statement, "sts:assumerolewithwebidentity")
}

trusts(statement, issuer) if {
	some provider in listed(statement.Principal.Federated)
	endswith(concat("", ["/", provider]), concat("", ["/", issuer]))
}

# The provider's ARN may not be known yet, but a test of its claims names it too.
trusts(statement, issuer) if {
	some tests in statement.Condition
	some key, _ in tests
	startswith(key, concat("", [issuer, ":"]))
}

names_subject(statement, claims) if {
	some operator, tests in statement.Condition
	some key, values in tests
	some claim in claims
	endswith(lower(key), concat("", [":", claim]))
	always_tested(statement, operator, key, claim)
	every value in listed(values) {
		not open_subject(operator, value)
		not ownerless(key, value)
	}
}

# Every token has a subject, so even an operator that forgives a missing key tests it.
always_tested(_, operator, _, "sub") if not regex.match(`Not|^Null$`, operator)

always_tested(statement, operator, key, _) if demands(statement, operator, key)

# open_subject has a wildcard in the name of the owner, which comes first.
open_subject(operator, value) if {
	wildcards(operator, value)
	regex.match(`^([\w-]+:)?[^/:]*[*?]`, value)
}

# A GitHub repository chooses which claims make up its subject, so any can have one that names no owner.
ownerless("token.actions.githubusercontent.com:sub", value) if {
	is_string(value)
	some claim in chosen_claims
	startswith(value, concat("", [claim, ":"]))
	not regex.match(`:(repo|repository(_owner)?(_id)?|(job_)?workflow_ref|enterprise(_id)?):[^*?]`, value)
}

# chosen_claims have values that any customer of a shared issuer can give its own tokens.
chosen_claims := {
	"base_ref", "environment", "event_name", "head_ref", "iss", "pipeline_source", "ref", "ref_path", "ref_protected",
	"ref_type", "repository_visibility", "runner_environment", "terraform_project_name", "terraform_run_phase",
	"terraform_workspace_name", "workflow",
}
