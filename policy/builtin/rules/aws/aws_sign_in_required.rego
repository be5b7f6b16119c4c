# METADATA
# title: AWS services ask who is calling
# description: >-
#   Whoever can reach such a service can use it. Routes of HTTP APIs and VPC Lattice services, which are open unless
#   they say otherwise, are a warning. So are Neptune and MemoryDB, which only a VPC reaches, and an AppSync API whose
#   key is all that it asks for.
# custom:
#   level: overridable
#   severity: high
#   aliases:
#     [CKV_AWS_59, CKV_AWS_309, CKV_AWS_359, CKV_AWS_366, CKV2_AWS_70, AWS-0004, AVD-AWS-0004,
#     aws-apigateway-no-public-access]
#   fix: Turn on authentication. Waive this for an endpoint that is meant for the public.
package stackgate.resource.aws_sign_in_required

import data.stackgate.lib.builtin.arguments

deny contains arguments.finding("No sign-in is needed.", at, wanted) if {
	some at, wanted in open_when_set[input.type]
	arguments.value(at) != wanted
}

deny contains arguments.finding("No sign-in is needed.", "advanced_security_options.anonymous_auth_enabled", false) if {
	input.type == "aws_opensearch_domain"
	input.after.advanced_security_options[0].enabled
	input.after.advanced_security_options[0].anonymous_auth_enabled
}

deny contains {
	"msg": "Anyone can start the pipeline. Set authentication = \"GITHUB_HMAC\", with a secret.",
	"attribute": "authentication",
} if {
	input.type == "aws_codepipeline_webhook"
	input.after.authentication == "UNAUTHENTICATED"
}

deny contains {
	"msg": "Anyone can call this method. Set authorization, such as to \"AWS_IAM\".",
	"attribute": "authorization",
} if {
	input.type == "aws_api_gateway_method"
	upper(input.after.authorization) == "NONE"
	not input.after.api_key_required
	upper(input.after.http_method) != "OPTIONS"
}

deny contains {"msg": "Anyone can call this gateway. Set authorizer_type.", "attribute": "authorizer_type"} if {
	input.type == "aws_bedrockagentcore_gateway"
	input.after.authorizer_type == "NONE"
}

deny contains {"msg": "The user needs no password. Give it one, or use IAM.", "attribute": "authentication_mode"} if {
	input.type in {"aws_elasticache_user", "aws_memorydb_user"}
	passwordless
	not startswith(input.after.access_string, "off")
}

warn contains {"msg": "Anyone can call this route. Set authorization_type.", "attribute": "authorization_type"} if {
	input.type == "aws_apigatewayv2_route"
	object.get(input.after, "authorization_type", "NONE") == "NONE"
	not input.after.api_key_required

	# A WebSocket API asks only on $connect, and browsers send OPTIONS without credentials.
	regex.match(`^(\$connect$|\$default$|(ANY|DELETE|GET|HEAD|PATCH|POST|PUT) )`, input.after.route_key)
	not websocket_message
}

warn contains {
	"msg": "Any client on the network can call this. Set auth_type = \"AWS_IAM\".",
	"attribute": "auth_type",
	"set": "AWS_IAM",
} if {
	input.type in {"aws_vpclattice_service", "aws_vpclattice_service_network"}
	object.get(input.after, "auth_type", "NONE") == "NONE"
}

warn contains arguments.finding("Any client on the network can connect.", at, wanted) if {
	some at, wanted in open_by_default[input.type]
	not arguments.is(at, wanted)
}

warn contains {"msg": "Any client on the network can connect. Name an ACL with users.", "attribute": "acl_name"} if {
	input.type == "aws_memorydb_cluster"
	input.after.acl_name == "open-access"
}

warn contains {
	"msg": "The API asks only for a key that every client holds. Use IAM, Cognito or OpenID Connect.",
	"attribute": "authentication_type",
} if {
	input.type == "aws_appsync_graphql_api"
	input.after.authentication_type == "API_KEY"
}

open_when_set := {
	"aws_codebuild_project": {"project_visibility": "PRIVATE"},
	"aws_cognito_identity_pool": {"allow_unauthenticated_identities": false},
	"aws_msk_cluster": {"client_authentication.unauthenticated": false},
}

open_by_default := {"aws_neptune_cluster": {"iam_database_authentication_enabled": true}}

passwordless if input.after.no_password_required

passwordless if input.after.authentication_mode[0].type in {"no-password", "no-password-required"}

# Only a WebSocket API's routes have these arguments.
websocket_message if {
	input.after.route_key == "$default"
	some argument in ["model_selection_expression", "route_response_selection_expression"]
	arguments.given(argument)
}
