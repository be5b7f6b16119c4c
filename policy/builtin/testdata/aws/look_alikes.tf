# Settings that look safe and are not, beside ones that look unsafe and are not.

# want: aws_lb_listener_https deny
resource "aws_lb_listener" "redirect_same_protocol" {
  protocol = "HTTP"
  port     = 80
  default_action {
    type = "redirect"
    redirect {
      port        = "443"
      status_code = "HTTP_301"
    }
  }
  load_balancer_arn = "example"
}

# want: aws_lb_listener_https deny
resource "aws_lb_listener" "redirect_to_http" {
  protocol = "HTTP"
  port     = 80
  default_action {
    type = "redirect"
    redirect {
      protocol    = "HTTP"
      status_code = "HTTP_301"
    }
  }
  load_balancer_arn = "example"
}

resource "aws_lb_listener" "redirect_to_https" {
  protocol = "HTTP"
  port     = 80
  default_action {
    type = "redirect"
    redirect {
      protocol    = "HTTPS"
      status_code = "HTTP_301"
    }
  }
  load_balancer_arn = "example"
}

# want: aws_lb_listener_https deny
resource "aws_lb_listener" "rule_forwards" {
  protocol = "HTTP"
  port     = 80
  default_action {
    type = "fixed-response"
  }
  load_balancer_arn = "example"
}

resource "aws_lb_listener_rule" "rule_forwards" {
  listener_arn = aws_lb_listener.rule_forwards.arn
  action {
    type = "forward"
  }
  condition {
  }
}

resource "aws_lb_listener" "rule_answers" {
  protocol = "HTTP"
  port     = 80
  default_action {
    type = "fixed-response"
  }
  load_balancer_arn = "example"
}

resource "aws_lb_listener_rule" "rule_answers" {
  listener_arn = aws_lb_listener.rule_answers.arn
  action {
    type = "fixed-response"
  }
  condition {
  }
}

# want: aws_lb_listener_modern_tls deny
resource "aws_lb_listener" "https_by_default" {
  port            = 443
  certificate_arn = "arn:aws:iam::111122223333:role/a"
  default_action {
    type = "forward"
  }
  load_balancer_arn = "example"
}

# want: aws_lb_listener_modern_tls deny
resource "aws_load_balancer_policy" "old_reference" {
  policy_attribute {
    name  = "Reference-Security-Policy"
    value = "ELBSecurityPolicy-2016-08"
  }
  load_balancer_name = "example"
  policy_name        = "example"
  policy_type_name   = "example"
}

resource "aws_load_balancer_policy" "new_reference" {
  policy_attribute {
    name  = "Reference-Security-Policy"
    value = "ELBSecurityPolicy-TLS-1-2-2017-01"
  }
  load_balancer_name = "example"
  policy_name        = "example"
  policy_type_name   = "example"
}

# want: aws_iam_role_trust_restricted deny
resource "aws_iam_role" "subject_without_owner" {
  assume_role_policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Principal = { Federated = "arn:aws:iam::111122223333:oidc-provider/token.actions.githubusercontent.com" }, Action = "sts:AssumeRoleWithWebIdentity", Condition = { StringLike = { "token.actions.githubusercontent.com:sub" = "workflow:deploy:*" } } }] })
}

resource "aws_iam_role" "subject_with_later_owner" {
  assume_role_policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Principal = { Federated = "arn:aws:iam::111122223333:oidc-provider/token.actions.githubusercontent.com" }, Action = "sts:AssumeRoleWithWebIdentity", Condition = { StringLike = { "token.actions.githubusercontent.com:sub" = "workflow:deploy:repo:acme/app:*" } } }] })
}

resource "aws_s3_bucket_policy" "wider_deny" {
  policy = jsonencode({ Statement = [{ Effect = "Allow", Principal = "*", Action = "s3:GetObject", Resource = "arn:aws:s3:::b/docs/*" }, { Effect = "Deny", Principal = "*", Action = "s3:*", Resource = "arn:aws:s3:::b/*", Condition = { NotIpAddress = { "aws:SourceIp" = "198.51.100.0/24" } } }] })
  bucket = "example"
}

# want: aws_resource_policy_not_public deny
resource "aws_s3_bucket_policy" "deny_elsewhere" {
  policy = jsonencode({ Statement = [{ Effect = "Allow", Principal = "*", Action = "s3:GetObject", Resource = "arn:aws:s3:::b/docs/*" }, { Effect = "Deny", Principal = "*", Action = "s3:*", Resource = "arn:aws:s3:::b/keys/*", Condition = { NotIpAddress = { "aws:SourceIp" = "198.51.100.0/24" } } }] })
  bucket = "example"
}

# want: aws_lambda_not_public deny
resource "aws_lambda_permission" "source_of_any_account" {
  principal     = "*"
  source_arn    = "arn:aws:sns:*:*:*"
  action        = "example"
  function_name = "example"
}

# want: aws_service_access_has_source deny
resource "aws_lambda_permission" "service_of_any_account" {
  principal     = "sns.amazonaws.com"
  source_arn    = "arn:aws:sns:*:*:*"
  action        = "example"
  function_name = "example"
}

resource "aws_lambda_permission" "source_of_one_account" {
  principal     = "*"
  source_arn    = "arn:aws:sns:*:111122223333:*"
  action        = "example"
  function_name = "example"
}

# want: aws_elasticache_tls deny
resource "aws_elasticache_replication_group" "tls_preferred" {
  transit_encryption_enabled = true
  transit_encryption_mode    = "preferred"
  at_rest_encryption_enabled = true
  description                = "example"
  replication_group_id       = "example"
}

# want: aws_elasticache_tls deny
resource "aws_elasticache_cluster" "memcached_plain" {
  engine     = "memcached"
  cluster_id = "example"
}

resource "aws_elasticache_cluster" "memcached_tls" {
  engine                     = "memcached"
  transit_encryption_enabled = true
  cluster_id                 = "example"
}

# want: aws_storage_encrypted deny
resource "aws_codebuild_project" "secondary_artifacts" {
  secondary_artifacts {
    type                = "S3"
    encryption_disabled = true
    artifact_identifier = "example"
  }
  name         = "example"
  service_role = "example"
  artifacts {
    type = "example"
  }
  environment {
    compute_type = "example"
    image        = "example"
    type         = "example"
  }
  source {
    type = "example"
  }
}

resource "aws_codebuild_project" "no_artifacts" {
  artifacts {
    type                = "NO_ARTIFACTS"
    encryption_disabled = true
  }
  name         = "example"
  service_role = "example"
  environment {
    compute_type = "example"
    image        = "example"
    type         = "example"
  }
  source {
    type = "example"
  }
}

resource "aws_apigatewayv2_route" "websocket_default" {
  route_key                           = "$default"
  route_response_selection_expression = "$default"
  api_id                              = "example"
}

# want: aws_iam_no_privilege_escalation deny
resource "aws_cognito_user_pool_client" "writes_own_role" {
  write_attributes = ["email", "custom:role"]
  name             = "example"
  user_pool_id     = "example"
}

resource "aws_cognito_user_pool_client" "writes_own_name" {
  write_attributes = ["email", "custom:nickname"]
  name             = "example"
  user_pool_id     = "example"
}

# want: aws_sign_in_required deny
resource "aws_opensearch_domain" "anonymous_users" {
  domain_name = "example"
  advanced_security_options {
    enabled                = true
    anonymous_auth_enabled = true
  }
  encrypt_at_rest {
    enabled = true
  }
  node_to_node_encryption {
    enabled = true
  }
}

resource "aws_opensearch_domain" "anonymous_has_no_effect" {
  domain_name = "example"
  advanced_security_options {
    enabled                = false
    anonymous_auth_enabled = true
  }
  encrypt_at_rest {
    enabled = true
  }
  node_to_node_encryption {
    enabled = true
  }
}
