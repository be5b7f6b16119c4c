resource "aws_iam_policy" "good" {
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "ec2:Describe*", Resource = "*" }]
  })
}

# want: aws_iam_no_wildcard_actions deny
resource "aws_iam_policy" "everything" {
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "*", Resource = "*" }]
  })
}

# want: aws_iam_no_wildcard_actions unknown
# want: aws_iam_no_privilege_escalation unknown
resource "aws_iam_policy" "unknown" {
  policy = local.later
}

# want: aws_iam_no_wildcard_actions deny
resource "aws_iam_policy" "all_but_one" {
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", NotAction = "s3:DeleteBucket", Resource = "*" }]
  })
}

# want: aws_iam_no_wildcard_actions deny
resource "aws_iam_policy" "all_but_one_role" {
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect      = "Allow"
      Action      = "IAM:*"
      NotResource = "arn:aws:iam::111122223333:role/audit"
    }]
  })
}

# want: aws_iam_no_wildcard_actions deny
resource "aws_iam_policy" "with_mfa" {
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "*"
      Resource  = "*"
      Condition = { Bool = { "aws:MultiFactorAuthPresent" = "true" } }
    }]
  })
}

# want: aws_iam_no_wildcard_actions deny
# want: aws_iam_no_privilege_escalation deny
resource "aws_iam_policy" "all_but_iam" {
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", NotAction = ["iam:*"], Resource = "*" }]
  })
}

# want: aws_iam_no_wildcard_actions deny
resource "aws_iam_role" "inline" {
  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "sts:AssumeRole"
      Principal = { Service = "ec2.amazonaws.com" }
    }]
  })
  inline_policy {
    policy = jsonencode({
      Version   = "2012-10-17"
      Statement = [{ Effect = "Allow", Action = "*", Resource = "*" }]
    })
  }
}

# want: aws_iam_no_privilege_escalation deny
resource "aws_iam_policy" "edits_policies" {
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "iam:createpolicyversion", Resource = "*" }]
  })
}

# want: aws_iam_no_privilege_escalation deny
resource "aws_iam_policy" "attaches" {
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect   = "Allow"
      Action   = "iam:Attach*"
      Resource = "arn:aws:iam::111122223333:role/*"
    }]
  })
}

# want: aws_iam_no_privilege_escalation deny
resource "aws_iam_policy" "own_policy" {
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect   = "Allow"
      Action   = "iam:PutUserPolicy"
      Resource = "arn:aws:iam::111122223333:user/$${aws:username}"
    }]
  })
}

# want: aws_iam_no_privilege_escalation deny
resource "aws_iam_policy" "any_keys" {
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "iam:Create?ccessKey", Resource = "arn:aws:iam::*:user/*" }]
  })
}

# want: aws_iam_no_privilege_escalation deny
resource "aws_iam_policy" "any_role" {
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Resource = "*" }]
  })
}

# want: aws_iam_no_privilege_escalation deny
resource "aws_iam_policy" "any_function" {
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "lambda:UpdateFunctionCode", Resource = "*" }]
  })
}

# want: aws_iam_no_privilege_escalation deny
resource "aws_iam_policy" "launches" {
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "ec2:RunInstances", Resource = "*" }, { Effect = "Allow", Action = "iam:PassRole", Resource = "*" }]
  })
}

# want: aws_iam_no_privilege_escalation deny
resource "aws_iam_policy" "launches_by_service" {
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "ec2:RunInstances", Resource = "*" }, {
      Effect    = "Allow"
      Action    = "iam:PassRole"
      Resource  = "*"
      Condition = { StringEquals = { "iam:PassedToService" = "ec2.amazonaws.com" } }
    }]
  })
}

resource "aws_iam_policy" "own_keys" {
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect   = "Allow"
      Action   = "iam:CreateAccessKey"
      Resource = "arn:aws:iam::111122223333:user/$${aws:username}"
    }]
  })
}

resource "aws_iam_policy" "boundary" {
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect   = "Allow"
      Action   = "iam:AttachRolePolicy"
      Resource = "*"
      Condition = {
        StringEquals = { "iam:PermissionsBoundary" = "arn:aws:iam::111122223333:policy/limit" }
      }
    }]
  })
}

resource "aws_iam_policy" "passes_one_role" {
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "ec2:RunInstances", Resource = "*" }, {
      Effect   = "Allow"
      Action   = "iam:PassRole"
      Resource = "arn:aws:iam::111122223333:role/app"
    }]
  })
}

resource "aws_iam_policy" "passes_elsewhere" {
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "ec2:RunInstances", Resource = "*" }, {
      Effect    = "Allow"
      Action    = "iam:PassRole"
      Resource  = "*"
      Condition = { StringEquals = { "iam:PassedToService" = "rds.amazonaws.com" } }
    }]
  })
}

resource "aws_iam_policy" "taken_back" {
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "iam:Attach*", Resource = "*" }, { Effect = "Deny", Action = "iam:*", Resource = "*" }]
  })
}

resource "aws_iam_policy" "one_service_roles" {
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect   = "Allow"
      Action   = "sts:AssumeRole"
      Resource = "arn:aws:iam::111122223333:role/app-*"
    }]
  })
}

resource "aws_iam_role_policy_attachments_exclusive" "good" {
  policy_arns = ["example"]
  role_name   = "example"
}

# want: aws_iam_no_administrator_access deny
resource "aws_iam_role_policy_attachments_exclusive" "bad" {
  policy_arns = ["arn:aws-cn:iam::aws:policy/AdministratorAccess"]
  role_name   = "example"
}

# want: aws_iam_no_administrator_access unknown
resource "aws_iam_role_policy_attachments_exclusive" "unknown" {
  policy_arns = local.later
  role_name   = "example"
}

resource "aws_iam_account_password_policy" "good" {
  minimum_password_length = 14
}

# want: aws_iam_passwords_long deny
resource "aws_iam_account_password_policy" "bad" {
  minimum_password_length = 8
}

# want: aws_iam_passwords_long unknown
resource "aws_iam_account_password_policy" "unknown" {
  minimum_password_length = local.later
}

# want: aws_iam_no_privilege_escalation deny
resource "aws_iam_user_policy" "edits_itself" {
  user = "dev"
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect   = "Allow"
      Action   = "iam:AttachUserPolicy"
      Resource = "arn:aws:iam::111122223333:user/dev"
    }]
  })
}

# want: aws_iam_no_privilege_escalation deny
resource "aws_iam_policy" "edits_another" {
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect   = "Allow"
      Action   = "iam:PutRolePolicy"
      Resource = "arn:aws:iam::111122223333:role/app"
    }]
  })
}

# want: aws_iam_no_privilege_escalation deny
resource "aws_iam_policy" "user_data" {
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect   = "Allow"
      Action   = ["ec2:ModifyInstanceAttribute", "ec2:StartInstances"]
      Resource = "*"
    }]
  })
}

# want: aws_iam_no_privilege_escalation deny
resource "aws_iam_policy" "any_build" {
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "codebuild:StartBuild", Resource = "*" }]
  })
}

# want: aws_iam_no_privilege_escalation deny
resource "aws_iam_policy" "passes_any_role" {
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "iam:PassRole", Resource = "*" }]
  })
}

# want: aws_iam_no_administrator_access deny
resource "aws_iam_role_policy_attachment" "bad" {
  policy_arn = "arn:aws:iam::aws:policy/AWSLambda_FullAccess"
  role       = "example"
}

# want: aws_iam_no_privilege_escalation deny
resource "aws_iam_policy" "every_secret" {
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "secretsmanager:Get*", Resource = "*" }]
  })
}

# want: aws_iam_no_privilege_escalation deny
resource "aws_iam_policy" "any_change_set" {
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      { Effect = "Allow", Action = "cloudformation:CreateChangeSet", Resource = "*" },
      { Effect = "Allow", Action = "cloudformation:ExecuteChangeSet", Resource = "*" },
    ]
  })
}

resource "aws_iam_policy" "approves_change_sets" {
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      { Effect = "Allow", Action = "cloudformation:ExecuteChangeSet", Resource = "*" },
    ]
  })
}

# want: aws_iam_no_privilege_escalation deny
resource "aws_iam_policy" "any_app" {
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      { Effect = "Allow", Action = "apprunner:Update*", Resource = "arn:aws:apprunner:*:111122223333:service/*" },
    ]
  })
}

resource "aws_iam_policy" "one_app" {
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      { Effect = "Allow", Action = "apprunner:UpdateService", Resource = "arn:aws:apprunner:*:111122223333:service/shop/*" },
    ]
  })
}

# want: aws_iam_no_privilege_escalation deny
resource "aws_iam_policy" "launches_canary" {
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      { Effect = "Allow", Action = ["synthetics:CreateCanary", "iam:PassRole"], Resource = "*" },
    ]
  })
}

# want: aws_iam_no_privilege_escalation deny
resource "aws_iam_policy" "any_batch_of_builds" {
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      { Effect = "Allow", Action = "codebuild:StartBuildBatch", Resource = "*" },
    ]
  })
}

resource "aws_iam_policy" "service_linked" {
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      { Effect = "Allow", Action = "iam:PutRolePolicy", Resource = "arn:aws:iam::*:role/aws-service-role/fsx.amazonaws.com/*" },
    ]
  })
}

# want: aws_iam_no_wildcard_actions deny
resource "aws_iam_policy" "from_one_network" {
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      { Effect = "Allow", Action = "*", Resource = "*", Condition = { StringEquals = { "aws:SourceVpc" = "vpc-1" } } },
    ]
  })
}

# want: aws_iam_no_administrator_access deny
resource "aws_iam_role_policy_attachment" "every_secret" {
  policy_arn = "arn:aws:iam::aws:policy/SecretsManagerReadWrite"
  role       = "example"
}

resource "aws_iam_policy" "scales_services" {
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "ecs:*", Resource = "arn:aws:ecs:*:111122223333:service/*" }]
  })
}
