# The ways in which the holder of an AWS policy can come by more than the policy says.
package stackgate.lib.builtin.escalation

import data.stackgate.lib.builtin.iam

# direct has the actions that are enough alone, with the kind of IAM resource that each acts on.
direct := {
	"iam:AddUserToGroup": "group",
	"iam:AttachGroupPolicy": "group",
	"iam:AttachRolePolicy": "role",
	"iam:AttachUserPolicy": "user",
	"iam:CreateAccessKey": "user",
	"iam:CreateLoginProfile": "user",
	"iam:CreatePolicyVersion": "policy",
	"iam:DeleteRolePermissionsBoundary": "role",
	"iam:DeleteUserPermissionsBoundary": "user",
	"iam:PutGroupPolicy": "group",
	"iam:PutRolePermissionsBoundary": "role",
	"iam:PutRolePolicy": "role",
	"iam:PutUserPermissionsBoundary": "user",
	"iam:PutUserPolicy": "user",
	"iam:SetDefaultPolicyVersion": "policy",
	"iam:UpdateAssumeRolePolicy": "role",
	"iam:UpdateLoginProfile": "user",
	"sts:AssumeRole": "role",
}

# takeovers give the role of whatever already runs, or of a permission set.
takeovers := {
	"cloudformation:UpdateStack", "codebuild:UpdateProject", "ec2-instance-connect:SendSSHPublicKey",
	"glue:UpdateDevEndpoint", "lambda:UpdateFunctionCode", "lambda:UpdateFunctionConfiguration",
	"sagemaker:CreatePresignedNotebookInstanceUrl", "ssm:SendCommand", "ssm:StartSession",
	"sso:AttachManagedPolicyToPermissionSet", "sso:CreateAccountAssignment", "sso:PutInlinePolicyToPermissionSet",
}

# launches run the holder's code under a role that it passes.
launches := {
	"apprunner:CreateService", "autoscaling:CreateLaunchConfiguration", "batch:RegisterJobDefinition",
	"cloudformation:CreateChangeSet", "cloudformation:CreateStack", "cloudformation:CreateStackSet",
	"codebuild:CreateProject", "datapipeline:PutPipelineDefinition", "ec2:AssociateIamInstanceProfile",
	"ec2:RequestSpotInstances", "ec2:RunInstances", "ecs:RegisterTaskDefinition", "ecs:RunTask",
	"elasticmapreduce:RunJobFlow", "glue:CreateDevEndpoint", "glue:CreateJob", "glue:UpdateJob",
	"lambda:CreateFunction", "sagemaker:CreateNotebookInstance", "sagemaker:CreateProcessingJob",
	"sagemaker:CreateTrainingJob", "ssm:StartAutomationExecution", "states:CreateStateMachine",
}

# spelling leads from the lower case that IAM compares in to the name that people know.
spelling[lower(action)] := action if some action in ((object.keys(direct) | takeovers) | launches)

# routes describes each way that a document opens.
routes(document) := {route |
	some statement in iam.allows(document)
	not iam.limited(statement)
	some action in iam.among(statement, object.keys(spelling))
	route := opens(document, statement, spelling[action])
	not iam.forbids(document, action)
}

opens(_, statement, action) := action if {
	kind := direct[action]
	reaches(statement, action, kind)
}

opens(_, statement, action) := action if {
	action in takeovers
	any_workload(statement)
}

opens(document, _, action) := concat(" ", ["iam:PassRole with", action]) if {
	action in launches
	passes_any_role(document, split(action, ":")[0])
}

reaches(statement, _, kind) if every_one(statement, kind)

reaches(statement, action, _) if {
	action in {"iam:AttachUserPolicy", "iam:PutUserPolicy"}
	some resource in iam.listed(statement.Resource)
	endswith(resource, "/${aws:username}")
}

every_one(statement, _) if iam.everywhere(statement)

every_one(statement, kind) if {
	some resource in iam.listed(statement.Resource)
	some ending in [":*", concat("", [":", kind, "/*"]), concat("", [":", kind, "*"])]
	endswith(resource, ending)
	contains(resource, ":iam:")
}

any_workload(statement) if iam.everywhere(statement)

any_workload(statement) if {
	some resource in iam.listed(statement.Resource)
	some ending in [":function:*", ":instance/*", ":stack/*", ":project/*", ":devEndpoint/*", ":notebook-instance/*"]
	endswith(resource, ending)
}

passes_any_role(document, service) if {
	some statement in iam.allows(document)
	iam.includes(statement, "iam:passrole")
	every_one(statement, "role")
	passes_to(statement, service)
	not iam.forbids(document, "iam:passrole")
}

passes_to(statement, _) if not iam.limited(statement)

# Naming the service does not say which role it gets.
passes_to(statement, service) if {
	every tests in statement.Condition {
		every key, _ in tests {
			lower(key) == "iam:passedtoservice"
		}
	}
	some operator, tests in statement.Condition
	not contains(operator, "Not")
	some principals in tests
	some principal in iam.listed(principals)
	startswith(principal, concat("", [service, "."]))
}
