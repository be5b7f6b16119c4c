# want: aws_sign_in_required deny
resource "aws_codebuild_project" "public_builds" {
  service_role       = "arn:aws:iam::111122223333:role/a"
  project_visibility = "PUBLIC_READ"
  name               = "example"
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

resource "aws_codebuild_project" "public_builds_mended" {
  service_role       = "arn:aws:iam::111122223333:role/a"
  project_visibility = "PRIVATE"
  name               = "example"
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

# want: aws_lb_listener_https deny
resource "aws_alb_listener" "default_protocol" {
  load_balancer_arn = "arn:aws:iam::111122223333:role/a"
  port              = 80
  default_action {
    type = "forward"
  }
}

resource "aws_alb_listener" "default_protocol_mended" {
  load_balancer_arn = "arn:aws:iam::111122223333:role/a"
  port              = 80
  default_action {
    type = "redirect"
  }
}

# want: aws_admin_ports_closed deny
resource "aws_ec2_managed_prefix_list" "prefix_list" {
  address_family = "IPv4"
  entry {
    cidr = "0.0.0.0/0"
  }
  max_entries = 100
  name        = "example"
}

resource "aws_vpc_security_group_ingress_rule" "prefix_list" {
  ip_protocol       = "tcp"
  from_port         = 22
  to_port           = 22
  prefix_list_id    = aws_ec2_managed_prefix_list.prefix_list.id
  security_group_id = "example"
}

resource "aws_ec2_managed_prefix_list" "prefix_list_mended" {
  address_family = "IPv4"
  entry {
    cidr = "10.0.0.0/8"
  }
  max_entries = 100
  name        = "example"
}

resource "aws_vpc_security_group_ingress_rule" "prefix_list_mended" {
  ip_protocol       = "tcp"
  from_port         = 22
  to_port           = 22
  prefix_list_id    = aws_ec2_managed_prefix_list.prefix_list_mended.id
  security_group_id = "example"
}

# want: aws_iam_no_privilege_escalation deny
resource "aws_iam_policy" "cluster_access" {
  policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = ["eks:CreateAccessEntry", "eks:AssociateAccessPolicy"], Resource = "*" }] })
}

# want: aws_iam_no_privilege_escalation deny
resource "aws_iam_policy" "saml" {
  policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = ["iam:UpdateSAMLProvider"], Resource = "*" }] })
}

# want: aws_admin_ports_closed deny
resource "aws_elb" "forwards_ssh" {
  listener {
    lb_protocol       = "tcp"
    instance_protocol = "tcp"
    lb_port           = 2222
    instance_port     = 22
  }
}

resource "aws_elb" "forwards_ssh_mended" {
  listener {
    lb_protocol       = "tcp"
    instance_protocol = "tcp"
    lb_port           = 2222
    instance_port     = 22
  }
  internal = true
}

# want: aws_sign_in_required deny
resource "aws_memorydb_cluster" "open_acl" {
  acl_name  = "open-access"
  node_type = "example"
}

resource "aws_memorydb_cluster" "open_acl_mended" {
  acl_name  = "app"
  node_type = "example"
}

# want: aws_admin_ports_closed deny
resource "aws_elastic_beanstalk_environment" "ssh" {
  setting {
    namespace = "aws:autoscaling:launchconfiguration"
    name      = "SSHSourceRestriction"
    value     = "tcp,22,22,0.0.0.0/0"
  }
  application = "example"
  name        = "example"
}

resource "aws_elastic_beanstalk_environment" "ssh_mended" {
  setting {
    namespace = "aws:autoscaling:launchconfiguration"
    name      = "SSHSourceRestriction"
    value     = "tcp,22,22,10.0.0.0/8"
  }
  application = "example"
  name        = "example"
}

# want: aws_sign_in_required deny
resource "aws_codepipeline_webhook" "unauthenticated" {
  authentication  = "UNAUTHENTICATED"
  name            = "example"
  target_action   = "example"
  target_pipeline = "example"
  filter {
    json_path    = "example"
    match_equals = "example"
  }
}

resource "aws_codepipeline_webhook" "unauthenticated_mended" {
  authentication  = "GITHUB_HMAC"
  name            = "example"
  target_action   = "example"
  target_pipeline = "example"
  filter {
    json_path    = "example"
    match_equals = "example"
  }
}

# want: aws_sign_in_required deny
resource "aws_appsync_graphql_api" "key_only" {
  authentication_type = "API_KEY"
  name                = "example"
}

resource "aws_appsync_graphql_api" "key_only_mended" {
  authentication_type = "AWS_IAM"
  name                = "example"
}

# want: aws_database_ports_closed deny
resource "aws_lb" "public_postgres" {
  load_balancer_type = "network"
  internal           = false
}

resource "aws_lb_listener" "public_postgres" {
  load_balancer_arn = aws_lb.public_postgres.arn
  port              = 5432
  protocol          = "TCP"
  default_action {
    type = "forward"
  }
}

resource "aws_lb" "public_postgres_mended" {
  load_balancer_type = "network"
  internal           = true
}

resource "aws_lb_listener" "public_postgres_mended" {
  load_balancer_arn = aws_lb.public_postgres_mended.arn
  port              = 5432
  protocol          = "TCP"
  default_action {
    type = "forward"
  }
}

# want: aws_admin_ports_closed deny
resource "aws_eks_node_group" "remote_access" {
  node_role_arn = "arn:aws:iam::111122223333:role/a"
  remote_access {
    ec2_ssh_key = terraform_data.later.id
  }
  cluster_name = "example"
  subnet_ids   = ["example"]
  scaling_config {
    desired_size = 100
    max_size     = 100
    min_size     = 100
  }
}

resource "aws_eks_node_group" "remote_access_mended" {
  node_role_arn = "arn:aws:iam::111122223333:role/a"
  remote_access {
    ec2_ssh_key               = terraform_data.later.id
    source_security_group_ids = [terraform_data.later.id]
  }
  cluster_name = "example"
  subnet_ids   = ["example"]
  scaling_config {
    desired_size = 100
    max_size     = 100
    min_size     = 100
  }
}
