# The ways in which the holder of an AWS policy can come by more than the policy says.
package stackgate.lib.builtin.escalation

import data.stackgate.lib.builtin.iam

# actions has those that are a way to more rights, under what a statement must reach for that.
actions := {
	"every user": {
		"iam:AttachUserPolicy", "iam:CreateAccessKey", "iam:CreateLoginProfile",
		"iam:DeleteUserPermissionsBoundary", "iam:PutUserPermissionsBoundary", "iam:PutUserPolicy",
		"iam:UpdateLoginProfile",
	},
	"every role": {
		"iam:AttachRolePolicy", "iam:DeleteRolePermissionsBoundary", "iam:PutRolePermissionsBoundary",
		"iam:PutRolePolicy", "iam:UpdateAssumeRolePolicy", "sts:AssumeRole",
	},
	"every group": {"iam:AddUserToGroup", "iam:AttachGroupPolicy", "iam:PutGroupPolicy"},
	"every policy": {"iam:CreatePolicyVersion", "iam:SetDefaultPolicyVersion"},
	"own user": {"iam:AttachUserPolicy", "iam:PutUserPolicy"},
	"own role": {"iam:AttachRolePolicy", "iam:PutRolePolicy"},
	"own group": {"iam:AttachGroupPolicy", "iam:PutGroupPolicy"},
	"own policy": {"iam:CreatePolicyVersion"},
	# These give the role of whatever already runs, or of a permission set.
	"every workload": {
		"apprunner:UpdateService", "cloudformation:UpdateStack", "codebuild:UpdateProject",
		"ec2-instance-connect:SendSSHPublicKey", "ecs:ExecuteCommand", "glue:UpdateDevEndpoint",
		"lambda:UpdateFunctionCode", "lambda:UpdateFunctionConfiguration",
		"sagemaker:CreatePresignedNotebookInstanceUrl", "sagemaker:UpdateNotebookInstanceLifecycleConfig",
		"ssm:CreateAssociation", "ssm:SendCommand",
		"ssm:StartSession", "sso:AttachManagedPolicyToPermissionSet", "sso:CreateAccountAssignment",
		"sso:PutInlinePolicyToPermissionSet",
	},
	# These decide who may sign in as whom.
	"every sign-in": {"eks:AssociateAccessPolicy", "iam:UpdateSAMLProvider", "identitystore:CreateGroupMembership"},
	# An instance runs new user data when it starts.
	"every restart": {"ec2:ModifyInstanceAttribute"},
	# A change set updates a stack under the stack's role.
	"every change set": {"cloudformation:ExecuteChangeSet"},
	# These run the holder's code under a role that it passes.
	"any role to pass": {
		"amplify:CreateApp", "apprunner:CreateService", "autoscaling:CreateLaunchConfiguration",
		"batch:RegisterJobDefinition", "bedrock-agentcore:CreateAgentRuntime", "bedrock-agentcore:CreateBrowser",
		"bedrock-agentcore:CreateCodeInterpreter", "braket:CreateJob", "cloudformation:CreateChangeSet",
		"cloudformation:CreateStack", "cloudformation:CreateStackSet", "cloudformation:UpdateStackSet",
		"codebuild:CreateProject", "codepipeline:CreatePipeline", "cognito-identity:SetIdentityPoolRoles",
		"datapipeline:PutPipelineDefinition", "ec2:AssociateIamInstanceProfile",
		"ec2:ReplaceIamInstanceProfileAssociation", "ec2:RequestSpotInstances", "ec2:RunInstances",
		"ecs:CreateService", "ecs:RegisterTaskDefinition", "ecs:RunTask", "ecs:StartTask",
		"elasticmapreduce:RunJobFlow", "emr-serverless:StartJobRun", "glue:CreateDevEndpoint", "glue:CreateJob",
		"glue:CreateSession", "glue:UpdateJob", "imagebuilder:CreateInfrastructureConfiguration",
		"kinesisanalytics:CreateApplication", "lambda:CreateFunction", "omics:StartRun",
		"sagemaker:CreateNotebookInstance", "sagemaker:CreateProcessingJob", "sagemaker:CreateTrainingJob",
		"scheduler:CreateSchedule", "ssm:StartAutomationExecution", "states:CreateStateMachine",
		"states:UpdateStateMachine", "synthetics:CreateCanary",
	},
}

# edits change what a user, group or role may do.
edits := {
	"iam:attachgrouppolicy", "iam:attachrolepolicy", "iam:attachuserpolicy", "iam:createpolicyversion",
	"iam:putgrouppolicy", "iam:putrolepolicy", "iam:putuserpolicy",
}

# watched has them in the lower case that IAM compares in.
watched contains lower(action) if {
	some listed in actions
	some action in listed
}

# suspects lists the statements that may allow a watched action, a build or the reading of a secret, each with its
# document.
suspects := [[document, statement] |
	some [document, statement] in iam.grants
	iam.may_include(statement, names)
	not iam.limited(statement)
]

names := lower(concat(" ", ["", "secretsmanager:GetSecretValue", concat(" ", builds | union({a | some a in actions}))]))

# builds run the holder's commands under the role of a project.
builds := {"codebuild:startbuild", "codebuild:startbuildbatch"}

# routes describes each way that the resource's documents open. Whatever is costly is worked out once for a statement:
# a document that is not known yet may have every action.
routes contains route if {
	some [document, statement] in suspects
	found := iam.usable(document, statement, watched)
	count(found) > 0
	some route in opened(document, statement, found)
}

opened(document, statement, found) := direct | passed if {
	direct := {action |
		some reach in reaches(document, statement)
		some action in actions[reach]
		lower(action) in found
	}
	passed := {concat(" ", ["iam:PassRole with", action]) |
		services := passes_any_role_to(document)
		count(services) > 0
		some action in actions["any role to pass"]
		lower(action) in found
		count(services & {"*", split(action, ":")[0]}) > 0
	}
}

kinds := ["group", "policy", "role", "user"]

reaches(document, statement) := union({every_kind, own_kind, workloads, sign_ins, two_steps}) if {
	every_kind := {concat(" ", ["every", kind]) | some kind in kinds; every_one(statement, kind)}
	own_kind := {concat(" ", ["own", kind]) | some kind in kinds; own(statement, kind)}
	workloads := {"every workload" | every_workload(statement)}
	sign_ins := {"every sign-in" | iam.everywhere(statement)}
	two_steps := {reach |
		count(workloads) > 0
		some reach, needed in {
			"every change set": "cloudformation:createchangeset",
			"every restart": "ec2:startinstances",
		}
		some other in iam.allows(document)
		iam.includes(other, needed)
	}
}

every_one(statement, _) if iam.everywhere(statement)

every_one(statement, kind) if {
	some resource in iam.listed(statement.Resource)
	contains(resource, ":iam:")
	strings.any_suffix_match(resource, [":*", concat("", [":", kind, "/*"]), concat("", [":", kind, "*"])])
}

own(statement, kind) if {
	some name in own_names(kind)
	some resource in iam.listed(statement.Resource)
	endswith(resource, concat("", ["/", name]))
}

# own_names are those by which a policy can speak of itself, or of its holder.
own_names(kind) := ["${aws:username}", object.get(input.after, "user", "")] if {
	kind == "user"
} else := [input.after.name] if {
	input.type == concat("", ["aws_iam_", kind])
} else := [input.after[kind]] if {
	kind != "policy"
}

every_workload(statement) if iam.everywhere(statement)

every_workload(statement) if {
	some resource in iam.listed(statement.Resource)
	strings.any_suffix_match(resource, all_workloads)
}

every_workload(statement) if {
	some resource in iam.listed(statement.Resource)
	contains(resource, ":apprunner:")
	endswith(resource, ":service/*")
}

all_workloads := [":devEndpoint/*", ":function:*", ":instance/*", ":notebook-instance/*", ":project/*", ":stack/*"]

# service_linked is a statement about roles that only AWS can assume or change.
service_linked(statement) if {
	every resource in iam.listed(statement.Resource) {
		contains(resource, ":role/aws-service-role/")
	}
}

# passes_any_role_to has the services that the holder can give a role of its choice, or "*" for all.
passes_any_role_to(document) := {service |
	some statement in iam.allows(document)
	iam.may_include(statement, " iam:passrole")
	every_one(statement, "role")
	count(iam.usable(document, statement, {"iam:passrole"})) > 0
	some service in recipients(statement)
}

# Naming the service does not say which role it gets.
recipients(statement) := {"*"} if {
	not iam.limited(statement)
} else := {split(principal, ".")[0] |
	some operator, tests in statement.Condition
	not contains(operator, "Not")
	some principals in tests
	some principal in iam.listed(principals)
} if {
	keys := {lower(key) | some tests in statement.Condition; some key, _ in tests}
	keys == {"iam:passedtoservice"}
}
