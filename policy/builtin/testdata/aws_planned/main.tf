# These resources are also planned by the real provider, which must lead to the same findings as a preview.

provider "aws" {
  region = "eu-west-1"
}

locals {
  arn     = "arn:aws:iam::111111111111:role/example"
  github  = "token.actions.githubusercontent.com"
  subnets = ["subnet-1", "subnet-2"]
}

resource "aws_s3_bucket" "good" {
  bucket = "good"
}

# want: aws_s3_bucket_has_access_block deny
# want: aws_s3_bucket_versioned deny
resource "aws_s3_bucket" "bad" {
  bucket = "bad"
}

resource "aws_s3_bucket_public_access_block" "good" {
  block_public_acls       = true
  ignore_public_acls      = true
  restrict_public_buckets = true
  bucket                  = aws_s3_bucket.good.id
  block_public_policy     = true
}

# want: aws_s3_access_block_complete deny
resource "aws_s3_bucket_public_access_block" "bad" {
  block_public_acls       = true
  ignore_public_acls      = true
  restrict_public_buckets = true
  bucket                  = "other"
}

resource "aws_s3_bucket_versioning" "good" {
  bucket = aws_s3_bucket.good.id
  versioning_configuration {
    status = "Enabled"
  }
}

resource "aws_s3_bucket_acl" "good" {
  bucket = aws_s3_bucket.bad.id
  acl    = "private"
}

# want: aws_s3_acl_private deny
resource "aws_s3_bucket_acl" "bad" {
  bucket = aws_s3_bucket.bad.id
  acl    = "public-read"
}

resource "aws_s3_bucket_policy" "good" {
  bucket = aws_s3_bucket.bad.id
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "s3:GetObject", Resource = "*", Principal = { AWS = local.arn } }]
  })
}

# want: aws_resource_policy_not_public deny
resource "aws_s3_bucket_policy" "bad" {
  bucket = aws_s3_bucket.bad.id
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "s3:GetObject", Resource = "*", Principal = "*" }]
  })
}

resource "aws_iam_policy" "good" {
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "s3:GetObject", Resource = "arn:aws:s3:::good/*" }]
  })
}

# want: aws_iam_no_wildcard_actions deny
resource "aws_iam_policy" "bad" {
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "*", Resource = "*" }]
  })
}

resource "aws_iam_role_policy_attachment" "good" {
  role       = aws_iam_role.good.name
  policy_arn = "arn:aws:iam::aws:policy/ReadOnlyAccess"
}

# want: aws_iam_no_administrator_access deny
resource "aws_iam_role_policy_attachment" "bad" {
  role       = aws_iam_role.good.name
  policy_arn = "arn:aws:iam::aws:policy/AdministratorAccess"
}

resource "aws_iam_role" "good" {
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }]
  })
}

# want: aws_iam_role_trust_restricted deny
resource "aws_iam_role" "bad" {
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { AWS = "*" } }]
  })
}

# want: aws_iam_role_trust_restricted deny
resource "aws_iam_role" "github" {
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRoleWithWebIdentity", Principal = { Federated = "arn:aws:iam::111111111111:oidc-provider/${local.github}" } }]
  })
}

resource "aws_security_group" "good" {
  vpc_id = aws_vpc.good.id
  ingress {
    protocol    = "tcp"
    from_port   = 443
    to_port     = 443
    cidr_blocks = ["0.0.0.0/0"]
  }
  ingress {
    protocol        = "tcp"
    from_port       = 22
    to_port         = 22
    security_groups = [aws_security_group.bad.id]
  }
}

# want: aws_admin_ports_closed deny
resource "aws_security_group" "bad" {
  vpc_id = aws_vpc.good.id
  ingress {
    protocol    = "tcp"
    from_port   = 22
    to_port     = 22
    cidr_blocks = ["0.0.0.0/0"]
  }
}

resource "aws_security_group" "pending_range" {
  vpc_id = aws_vpc.good.id
  ingress {
    protocol    = "tcp"
    from_port   = 443
    to_port     = 443
    cidr_blocks = [aws_vpc.good.ipv6_cidr_block]
  }
}

resource "aws_security_group_rule" "good" {
  security_group_id = aws_security_group.good.id
  protocol          = "tcp"
  from_port         = 5432
  to_port           = 5432
  cidr_blocks       = ["0.0.0.0/0"]
  type              = "egress"
}

# want: aws_database_ports_closed deny
resource "aws_security_group_rule" "bad" {
  security_group_id = aws_security_group.good.id
  protocol          = "tcp"
  from_port         = 5432
  to_port           = 5432
  cidr_blocks       = ["0.0.0.0/0"]
  type              = "ingress"
}

resource "aws_vpc_security_group_ingress_rule" "good" {
  security_group_id            = aws_security_group.good.id
  ip_protocol                  = "-1"
  referenced_security_group_id = aws_security_group.bad.id
}

# want: aws_admin_ports_closed deny
# want: aws_database_ports_closed deny
resource "aws_vpc_security_group_ingress_rule" "bad" {
  security_group_id = aws_security_group.good.id
  ip_protocol       = "-1"
  cidr_ipv6         = "::/0"
}

resource "aws_ebs_volume" "good" {
  availability_zone = "eu-west-1a"
  size              = 1
  encrypted         = true
}

# want: aws_ebs_volume_encrypted deny
resource "aws_ebs_volume" "bad" {
  availability_zone = "eu-west-1a"
  size              = 1
}

resource "aws_ebs_volume" "restored" {
  availability_zone = "eu-west-1a"
  size              = 1
  snapshot_id       = "snap-1"
}

resource "aws_instance" "good" {
  ami           = "ami-1"
  instance_type = "t3.micro"
  metadata_options {
    http_tokens = "required"
  }
  root_block_device {
    encrypted = true
  }
}

# want: aws_instance_disks_encrypted deny
# want: aws_instance_imdsv2 deny
resource "aws_instance" "bad" {
  ami           = "ami-1"
  instance_type = "t3.micro"
  metadata_options {
    http_tokens = "optional"
  }
  root_block_device {
    encrypted = false
  }
}

# want: aws_instance_disks_encrypted deny
# want: aws_instance_imdsv2 deny
resource "aws_instance" "silent" {
  ami           = "ami-1"
  instance_type = "t3.micro"
}

resource "aws_launch_template" "good" {
}

# want: aws_instance_disks_encrypted deny
# want: aws_instance_imdsv2 deny
resource "aws_launch_template" "bad" {
  metadata_options {
    http_tokens = "optional"
  }
  block_device_mappings {
    ebs {
      encrypted = false
    }
  }
}

resource "aws_db_instance" "good" {
  instance_class          = "db.t4g.micro"
  engine                  = "postgres"
  storage_encrypted       = true
  backup_retention_period = 7
  deletion_protection     = true
}

# want: aws_database_deletion_protection deny
# want: aws_database_encrypted deny
# want: aws_database_not_public deny
# want: aws_rds_backups_kept deny
resource "aws_db_instance" "bad" {
  instance_class      = "db.t4g.micro"
  engine              = "postgres"
  publicly_accessible = true
}

resource "aws_db_instance" "replica" {
  instance_class      = "db.t4g.micro"
  replicate_source_db = aws_db_instance.good.arn
}

resource "aws_rds_cluster" "good" {
  engine              = "aurora-postgresql"
  deletion_protection = true
  storage_encrypted   = true
}

# want: aws_database_encrypted deny
resource "aws_rds_cluster" "bad" {
  engine              = "aurora-postgresql"
  deletion_protection = true
}

resource "aws_rds_cluster" "restored" {
  engine              = "aurora-postgresql"
  deletion_protection = true
  snapshot_identifier = "snapshot"
}

resource "aws_redshift_cluster" "good" {
  cluster_identifier = "example"
  node_type          = "ra3.large"
}

# want: aws_redshift_encrypted deny
resource "aws_redshift_cluster" "bad" {
  cluster_identifier = "example"
  node_type          = "ra3.large"
  encrypted          = false
}

resource "aws_efs_file_system" "good" {
  encrypted = true
}

# want: aws_efs_encrypted deny
resource "aws_efs_file_system" "bad" {
}

resource "aws_elasticache_replication_group" "good" {
  replication_group_id       = "example"
  description                = "example"
  at_rest_encryption_enabled = true
  transit_encryption_enabled = true
}

# want: aws_elasticache_encrypted deny
# want: aws_elasticache_tls deny
resource "aws_elasticache_replication_group" "bad" {
  replication_group_id = "example"
  description          = "example"
}

resource "aws_elasticache_replication_group" "valkey" {
  replication_group_id       = "example"
  description                = "example"
  engine                     = "valkey"
  transit_encryption_enabled = true
}

resource "aws_opensearch_domain" "good" {
  domain_name = "example"
  encrypt_at_rest {
    enabled = true
  }
  node_to_node_encryption {
    enabled = true
  }
}

# want: aws_connections_encrypted deny
# want: aws_opensearch_encrypted deny
# want: aws_opensearch_https deny
resource "aws_opensearch_domain" "bad" {
  domain_name = "example"
  domain_endpoint_options {
    enforce_https = false
  }
}

resource "aws_sqs_queue" "good" {
}

# want: aws_sqs_encrypted deny
resource "aws_sqs_queue" "bad" {
  sqs_managed_sse_enabled = false
}

resource "aws_sqs_queue" "own_key" {
  kms_master_key_id = aws_kms_key.good.arn
}

resource "aws_kinesis_stream" "good" {
  name            = "example"
  shard_count     = 1
  encryption_type = "KMS"
  kms_key_id      = aws_kms_key.good.arn
}

# want: aws_kinesis_encrypted deny
resource "aws_kinesis_stream" "bad" {
  name        = "example"
  shard_count = 1
}

resource "aws_msk_cluster" "good" {
  cluster_name           = "example"
  kafka_version          = "3.6.0"
  number_of_broker_nodes = 2
  broker_node_group_info {
    instance_type   = "kafka.t3.small"
    client_subnets  = local.subnets
    security_groups = ["sg-1"]
  }
}

# want: aws_msk_tls deny
resource "aws_msk_cluster" "bad" {
  cluster_name           = "example"
  kafka_version          = "3.6.0"
  number_of_broker_nodes = 2
  broker_node_group_info {
    instance_type   = "kafka.t3.small"
    client_subnets  = local.subnets
    security_groups = ["sg-1"]
  }
  encryption_info {
    encryption_in_transit {
      client_broker = "PLAINTEXT"
    }
  }
}

resource "aws_lb_listener" "good" {
  load_balancer_arn = local.arn
  default_action {
    type             = "forward"
    target_group_arn = local.arn
  }
  protocol   = "HTTPS"
  ssl_policy = "ELBSecurityPolicy-TLS13-1-2-2021-06"
}

# want: aws_lb_listener_https deny
resource "aws_lb_listener" "bad" {
  load_balancer_arn = local.arn
  default_action {
    type             = "forward"
    target_group_arn = local.arn
  }
  protocol = "HTTP"
}

# want: aws_lb_listener_modern_tls deny
resource "aws_lb_listener" "old" {
  load_balancer_arn = local.arn
  default_action {
    type             = "forward"
    target_group_arn = local.arn
  }
  protocol = "HTTPS"
}

resource "aws_cloudfront_distribution" "good" {
  enabled = true
  origin {
    domain_name = aws_s3_bucket.good.bucket_domain_name
    origin_id   = "a"
  }
  restrictions {
    geo_restriction {
      restriction_type = "none"
    }
  }
  default_cache_behavior {
    allowed_methods        = ["GET", "HEAD"]
    cached_methods         = ["GET", "HEAD"]
    target_origin_id       = "a"
    viewer_protocol_policy = "https-only"
  }
  viewer_certificate {
    cloudfront_default_certificate = true
  }
}

# want: aws_cloudfront_https deny
# want: aws_cloudfront_modern_tls deny
resource "aws_cloudfront_distribution" "bad" {
  enabled = true
  origin {
    domain_name = aws_s3_bucket.good.bucket_domain_name
    origin_id   = "a"
  }
  restrictions {
    geo_restriction {
      restriction_type = "none"
    }
  }
  default_cache_behavior {
    allowed_methods        = ["GET", "HEAD"]
    cached_methods         = ["GET", "HEAD"]
    target_origin_id       = "a"
    viewer_protocol_policy = "allow-all"
  }
  viewer_certificate {
    acm_certificate_arn = local.arn
  }
}

resource "aws_eks_cluster" "good" {
  name                      = "example"
  role_arn                  = aws_iam_role.good.arn
  enabled_cluster_log_types = ["audit"]
  vpc_config {
    subnet_ids             = local.subnets
    endpoint_public_access = false
  }
}

# want: aws_eks_audit_logs deny
# want: aws_eks_endpoint_restricted deny
resource "aws_eks_cluster" "bad" {
  name     = "example"
  role_arn = aws_iam_role.good.arn
  vpc_config {
    subnet_ids = local.subnets
  }
}

resource "aws_cloudtrail" "good" {
  name                       = "example"
  s3_bucket_name             = aws_s3_bucket.good.id
  enable_log_file_validation = true
}

# want: aws_cloudtrail_logging deny
# want: aws_cloudtrail_validation deny
resource "aws_cloudtrail" "bad" {
  name           = "example"
  s3_bucket_name = aws_s3_bucket.good.id
  enable_logging = false
}

resource "aws_kms_key" "good" {
  enable_key_rotation = true
}

# want: aws_kms_key_rotated deny
resource "aws_kms_key" "bad" {
}

resource "aws_kms_key" "signing" {
  customer_master_key_spec = "RSA_2048"
  key_usage                = "SIGN_VERIFY"
}

resource "aws_ecr_repository" "good" {
  name                 = "example"
  image_tag_mutability = "IMMUTABLE"
}

# want: aws_ecr_tags_immutable deny
resource "aws_ecr_repository" "bad" {
  name = "example"
}

resource "aws_lambda_permission" "good" {
  function_name = "example"
  action        = "lambda:InvokeFunction"
  principal     = "*"
  source_arn    = aws_s3_bucket.good.arn
}

# want: aws_lambda_not_public deny
resource "aws_lambda_permission" "bad" {
  function_name = "example"
  action        = "lambda:InvokeFunction"
  principal     = "*"
}

resource "aws_lambda_function_url" "good" {
  function_name      = "example"
  authorization_type = "AWS_IAM"
}

# want: aws_lambda_url_authenticated deny
resource "aws_lambda_function_url" "bad" {
  function_name      = "example"
  authorization_type = "NONE"
}

resource "aws_db_snapshot" "good" {
  db_instance_identifier = "example"
  db_snapshot_identifier = "example"
}

# want: aws_snapshot_not_public deny
resource "aws_db_snapshot" "bad" {
  db_instance_identifier = "example"
  db_snapshot_identifier = "example"
  shared_accounts        = ["all"]
}

resource "aws_vpc" "good" {
  cidr_block = "10.0.0.0/16"
}

# want: aws_vpc_flow_logs deny
resource "aws_vpc" "bad" {
  cidr_block = "10.0.0.0/16"
}

resource "aws_flow_log" "good" {
  vpc_id       = aws_vpc.good.id
  traffic_type = "ALL"
}

resource "aws_apigatewayv2_stage" "good" {
  api_id = "example"
  name   = "example"
  access_log_settings {
    destination_arn = aws_s3_bucket.good.arn
    format          = "$context.requestId"
  }
}

# want: aws_api_gateway_access_logs deny
resource "aws_apigatewayv2_stage" "bad" {
  api_id = "example"
  name   = "example"
}

resource "aws_dynamodb_table" "good" {
  name         = "example"
  billing_mode = "PAY_PER_REQUEST"
  hash_key     = "id"
  attribute {
    name = "id"
    type = "S"
  }
  point_in_time_recovery {
    enabled = true
  }
}

# want: aws_dynamodb_recoverable deny
resource "aws_dynamodb_table" "bad" {
  name         = "example"
  billing_mode = "PAY_PER_REQUEST"
  hash_key     = "id"
  attribute {
    name = "id"
    type = "S"
  }
}
