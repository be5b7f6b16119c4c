resource "aws_vpc_security_group_ingress_rule" "good" {
  cidr_ipv4         = "10.0.0.0/8"
  ip_protocol       = "tcp"
  from_port         = 22
  to_port           = 22
  security_group_id = "example"
}

# want: aws_admin_ports_closed deny
resource "aws_vpc_security_group_ingress_rule" "bad" {
  cidr_ipv4         = "0.0.0.0/0"
  ip_protocol       = "tcp"
  from_port         = 22
  to_port           = 22
  security_group_id = "example"
}

# want: aws_admin_ports_closed unknown
resource "aws_vpc_security_group_ingress_rule" "unknown" {
  cidr_ipv4         = local.later
  ip_protocol       = "tcp"
  from_port         = 22
  to_port           = 22
  security_group_id = "example"
}

# want: aws_admin_ports_closed deny
resource "aws_vpc_security_group_ingress_rule" "wider_than_private" {
  cidr_ipv4         = "172.0.0.0/8"
  ip_protocol       = "tcp"
  from_port         = 22
  to_port           = 22
  security_group_id = "example"
}

# want: aws_admin_ports_closed deny
resource "aws_vpc_security_group_ingress_rule" "global_unicast" {
  ip_protocol       = "tcp"
  from_port         = 22
  to_port           = 22
  cidr_ipv6         = "2000::/3"
  security_group_id = "example"
}

resource "aws_vpc_security_group_ingress_rule" "shared_range" {
  cidr_ipv4         = "100.64.0.0/10"
  ip_protocol       = "tcp"
  from_port         = 22
  to_port           = 22
  security_group_id = "example"
}

resource "aws_vpc_security_group_ingress_rule" "unique_local" {
  ip_protocol       = "tcp"
  from_port         = 22
  to_port           = 22
  cidr_ipv6         = "fc00::/7"
  security_group_id = "example"
}

resource "aws_vpc_security_group_ingress_rule" "one_site" {
  ip_protocol       = "tcp"
  from_port         = 22
  to_port           = 22
  cidr_ipv6         = "2001:db8::/48"
  security_group_id = "example"
}

# want: aws_admin_ports_closed deny
resource "aws_security_group_rule" "adds_up" {
  type              = "ingress"
  protocol          = "tcp"
  from_port         = 22
  to_port           = 22
  cidr_blocks       = ["3.0.0.0/9", "52.0.0.0/9"]
  security_group_id = "example"
}

resource "aws_security_group_rule" "overlaps" {
  type              = "ingress"
  protocol          = "tcp"
  from_port         = 22
  to_port           = 22
  cidr_blocks       = ["3.0.0.0/9", "3.0.0.0/9", "10.0.0.0/8", "192.168.0.0/16"]
  security_group_id = "example"
}

# want: aws_database_ports_closed deny
resource "aws_vpc_security_group_ingress_rule" "bad_2" {
  cidr_ipv4         = "0.0.0.0/0"
  ip_protocol       = "tcp"
  from_port         = 9200
  to_port           = 9200
  security_group_id = "example"
}

# want: aws_database_ports_closed unknown
resource "aws_vpc_security_group_ingress_rule" "unknown_2" {
  cidr_ipv4         = local.later
  ip_protocol       = "tcp"
  from_port         = 9200
  to_port           = 9200
  security_group_id = "example"
}

# want: aws_admin_ports_closed deny
resource "aws_lightsail_instance_public_ports" "bad" {
  instance_name = "example"
  port_info {
    protocol  = "tcp"
    from_port = 22
    to_port   = 22
  }
}

resource "aws_neptune_cluster_instance" "good" {
  cluster_identifier = "example"
  instance_class     = "example"
}

# want: aws_database_not_public deny
resource "aws_neptune_cluster_instance" "bad" {
  publicly_accessible = true
  cluster_identifier  = "example"
  instance_class      = "example"
}

# want: aws_database_not_public unknown
resource "aws_neptune_cluster_instance" "unknown" {
  publicly_accessible = local.later
  cluster_identifier  = "example"
  instance_class      = "example"
}

# want: aws_database_not_public deny
resource "aws_msk_cluster" "bad" {
  cluster_name           = "example"
  kafka_version          = "example"
  number_of_broker_nodes = 1
  broker_node_group_info {
    client_subnets  = ["example"]
    instance_type   = "example"
    security_groups = ["example"]
    connectivity_info {
      public_access {
        type = "SERVICE_PROVIDED_EIPS"
      }
    }
  }
}

resource "aws_eks_cluster" "good" {
  enabled_cluster_log_types = ["audit"]
  name                      = "example"
  role_arn                  = "example"
  vpc_config {
    public_access_cidrs = ["203.0.113.0/24"]
    subnet_ids          = ["example"]
  }
}

# want: aws_eks_endpoint_restricted deny
resource "aws_eks_cluster" "bad" {
  enabled_cluster_log_types = ["audit"]
  name                      = "example"
  role_arn                  = "example"
  vpc_config {
    public_access_cidrs = ["0.0.0.0/1"]
    subnet_ids          = ["example"]
  }
}

# want: aws_eks_endpoint_restricted unknown
resource "aws_eks_cluster" "unknown" {
  enabled_cluster_log_types = ["audit"]
  name                      = "example"
  role_arn                  = "example"
  vpc_config {
    public_access_cidrs = local.later
    subnet_ids          = ["example"]
  }
}

# want: aws_admin_ports_closed deny
resource "aws_vpc_security_group_ingress_rule" "rdp_over_udp" {
  cidr_ipv4         = "0.0.0.0/0"
  ip_protocol       = "udp"
  from_port         = 3389
  to_port           = 3389
  security_group_id = "example"
}

resource "aws_vpc_security_group_ingress_rule" "ssh_has_no_udp" {
  cidr_ipv4         = "0.0.0.0/0"
  ip_protocol       = "udp"
  from_port         = 22
  to_port           = 22
  security_group_id = "example"
}

# want: aws_database_not_public deny
resource "aws_opensearchserverless_security_policy" "bad" {
  type   = "network"
  policy = jsonencode([{ AllowFromPublic = true }])
  name   = "example"
}

# want: aws_database_ports_closed deny
resource "aws_storagegateway_nfs_file_share" "bad" {
  client_list  = ["0.0.0.0/0"]
  gateway_arn  = "example"
  location_arn = "example"
  role_arn     = "example"
}

resource "aws_ec2_serial_console_access" "good" {
  enabled = false
}

# want: aws_serial_console_off deny
resource "aws_ec2_serial_console_access" "bad" {
  enabled = true
}

# want: aws_serial_console_off unknown
resource "aws_ec2_serial_console_access" "unknown" {
  enabled = local.later
}

resource "aws_api_gateway_method" "good" {
  http_method   = "GET"
  authorization = "AWS_IAM"
  resource_id   = "example"
  rest_api_id   = "example"
}

# want: aws_sign_in_required deny
resource "aws_api_gateway_method" "bad" {
  http_method   = "GET"
  authorization = "NONE"
  resource_id   = "example"
  rest_api_id   = "example"
}

# want: aws_sign_in_required unknown
resource "aws_api_gateway_method" "unknown" {
  http_method   = "GET"
  authorization = local.later
  resource_id   = "example"
  rest_api_id   = "example"
}

resource "aws_api_gateway_method" "preflight" {
  http_method   = "OPTIONS"
  authorization = "NONE"
  resource_id   = "example"
  rest_api_id   = "example"
}

# want: aws_sign_in_required deny
resource "aws_apigatewayv2_route" "bad" {
  route_key = "GET /orders"
  api_id    = "example"
}

# want: aws_sign_in_required deny
resource "aws_cognito_identity_pool" "bad" {
  allow_unauthenticated_identities = true
  identity_pool_name               = "example"
}

# want: aws_sign_in_required deny
resource "aws_neptune_cluster" "bad" {
  storage_encrypted   = true
  deletion_protection = true
}

# want: aws_sign_in_required deny
resource "aws_elasticache_user" "bad" {
  no_password_required = true
  access_string        = "on ~* +@all"
  engine               = "example"
  user_id              = "example"
  user_name            = "example"
}

resource "aws_elasticache_user" "disabled" {
  no_password_required = true
  access_string        = "off -@all"
  engine               = "example"
  user_id              = "example"
  user_name            = "example"
}

resource "aws_lambda_function_url" "good" {
  authorization_type = "example"
  function_name      = "example"
}

# want: aws_lambda_url_authenticated deny
resource "aws_lambda_function_url" "bad" {
  authorization_type = "NONE"
  function_name      = "example"
}

# want: aws_lambda_url_authenticated unknown
resource "aws_lambda_function_url" "unknown" {
  authorization_type = local.later
  function_name      = "example"
}
