resource "aws_dax_cluster" "good" {
  cluster_endpoint_encryption_type = "TLS"
  cluster_name                     = "example"
  iam_role_arn                     = "example"
  node_type                        = "example"
  replication_factor               = 1
  server_side_encryption {
    enabled = true
  }
}

# want: aws_storage_encrypted deny
resource "aws_dax_cluster" "bad" {
  cluster_endpoint_encryption_type = "TLS"
  cluster_name                     = "example"
  iam_role_arn                     = "example"
  node_type                        = "example"
  replication_factor               = 1
  server_side_encryption {
    enabled = false
  }
}

# want: aws_storage_encrypted unknown
resource "aws_dax_cluster" "unknown" {
  cluster_endpoint_encryption_type = "TLS"
  cluster_name                     = "example"
  iam_role_arn                     = "example"
  node_type                        = "example"
  replication_factor               = 1
  server_side_encryption {
    enabled = local.later
  }
}

# want: aws_storage_encrypted deny
resource "aws_codebuild_project" "bad" {
  name         = "example"
  service_role = "example"
  artifacts {
    encryption_disabled = true
    type                = "example"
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

# want: aws_storage_encrypted deny
resource "aws_api_gateway_method_settings" "bad" {
  method_path = "example"
  rest_api_id = "example"
  stage_name  = "example"
  settings {
    caching_enabled = true
  }
}

resource "aws_db_proxy" "good" {
  require_tls    = true
  engine_family  = "example"
  name           = "example"
  role_arn       = "example"
  vpc_subnet_ids = ["example"]
}

# want: aws_connections_encrypted deny
resource "aws_db_proxy" "bad" {
  require_tls    = false
  engine_family  = "example"
  name           = "example"
  role_arn       = "example"
  vpc_subnet_ids = ["example"]
}

# want: aws_connections_encrypted unknown
resource "aws_db_proxy" "unknown" {
  require_tls    = local.later
  engine_family  = "example"
  name           = "example"
  role_arn       = "example"
  vpc_subnet_ids = ["example"]
}

# want: aws_connections_encrypted deny
resource "aws_memorydb_cluster" "bad" {
  tls_enabled = false
  acl_name    = "example"
  node_type   = "example"
}

# want: aws_connections_encrypted deny
resource "aws_sns_topic_subscription" "bad" {
  protocol  = "http"
  endpoint  = "example"
  topic_arn = "example"
}

# want: aws_connections_encrypted deny
resource "aws_transfer_server" "bad" {
  protocols = ["FTP"]
}

resource "aws_db_parameter_group" "good" {
  family = "example"
  parameter {
    name  = "rds.force_ssl"
    value = "1"
  }
}

# want: aws_connections_encrypted deny
resource "aws_db_parameter_group" "bad" {
  family = "example"
  parameter {
    name  = "rds.force_ssl"
    value = "0"
  }
}

# want: aws_connections_encrypted deny
resource "aws_dms_endpoint" "bad" {
  engine_name   = "postgres"
  endpoint_id   = "example"
  endpoint_type = "example"
}

# want: aws_storage_encrypted deny
# want: aws_connections_encrypted deny
resource "aws_emr_security_configuration" "bad" {
  configuration = jsonencode({
    EncryptionConfiguration = { EnableAtRestEncryption = false, EnableInTransitEncryption = false }
  })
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

# want: aws_modern_tls deny
resource "aws_opensearch_domain" "bad" {
  domain_name = "example"
  encrypt_at_rest {
    enabled = true
  }
  node_to_node_encryption {
    enabled = true
  }
  domain_endpoint_options {
    tls_security_policy = "Policy-Min-TLS-1-0-2019-07"
  }
}

# want: aws_modern_tls unknown
resource "aws_opensearch_domain" "unknown" {
  domain_name = "example"
  encrypt_at_rest {
    enabled = true
  }
  node_to_node_encryption {
    enabled = true
  }
  domain_endpoint_options {
    tls_security_policy = local.later
  }
}

resource "aws_api_gateway_domain_name" "good" {
  security_policy = "TLS_1_2"
  domain_name     = "example"
}

# want: aws_modern_tls deny
resource "aws_api_gateway_domain_name" "bad" {
  security_policy = "TLS_1_0"
  domain_name     = "example"
}

resource "aws_lb_listener" "good" {
  protocol          = "HTTPS"
  ssl_policy        = "ELBSecurityPolicy-TLS13-1-2-2021-06"
  load_balancer_arn = "example"
  default_action {
    type = "forward"
  }
}

# want: aws_lb_listener_https deny
resource "aws_lb_listener" "bad" {
  protocol          = "HTTP"
  ssl_policy        = "ELBSecurityPolicy-TLS13-1-2-2021-06"
  load_balancer_arn = "example"
  default_action {
    type = "forward"
  }
}

# want: aws_lb_listener_https unknown
resource "aws_lb_listener" "unknown" {
  protocol          = local.later
  ssl_policy        = "ELBSecurityPolicy-TLS13-1-2-2021-06"
  load_balancer_arn = "example"
  default_action {
    type = "forward"
  }
}

# want: aws_lb_listener_https deny
resource "aws_elb" "bad" {
  listener {
    lb_protocol       = "http"
    instance_port     = 1
    instance_protocol = "example"
    lb_port           = 1
  }
}

# want: aws_lb_listener_modern_tls deny
resource "aws_lb_listener" "bad_2" {
  protocol          = "HTTPS"
  ssl_policy        = "ELBSecurityPolicy-2016-08"
  load_balancer_arn = "example"
  default_action {
    type = "forward"
  }
}

# want: aws_lb_listener_modern_tls unknown
resource "aws_lb_listener" "unknown_2" {
  protocol          = "HTTPS"
  ssl_policy        = local.later
  load_balancer_arn = "example"
  default_action {
    type = "forward"
  }
}

# want: aws_lb_listener_modern_tls deny
resource "aws_lb_ssl_negotiation_policy" "bad" {
  lb_port       = 1
  load_balancer = "example"
  name          = "example"
  attribute {
    name  = "Protocol-TLSv1"
    value = "true"
  }
}

resource "aws_spot_instance_request" "good" {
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
resource "aws_spot_instance_request" "bad" {
  ami           = "ami-1"
  instance_type = "t3.micro"
  metadata_options {
    http_tokens = "required"
  }
  root_block_device {
    encrypted = false
  }
}

# want: aws_instance_disks_encrypted unknown
resource "aws_spot_instance_request" "unknown" {
  ami           = "ami-1"
  instance_type = "t3.micro"
  metadata_options {
    http_tokens = "required"
  }
  root_block_device {
    encrypted = local.later
  }
}

# want: aws_instance_disks_encrypted deny
resource "aws_launch_template" "silent" {
  block_device_mappings {
    ebs {
      volume_size = 8
    }
  }
}

resource "aws_cloudfront_distribution" "good" {
  enabled = true
  viewer_certificate {
    minimum_protocol_version = "TLSv1.2_2021"
  }
  default_cache_behavior {
    viewer_protocol_policy = "https-only"
    allowed_methods        = ["example"]
    cached_methods         = ["example"]
    target_origin_id       = "example"
  }
  origin {
    domain_name = "example"
    origin_id   = "example"
  }
  restrictions {
    geo_restriction {
      restriction_type = "example"
    }
  }
}

# want: aws_cloudfront_https deny
resource "aws_cloudfront_distribution" "bad" {
  enabled = true
  viewer_certificate {
    minimum_protocol_version = "TLSv1.2_2021"
  }
  default_cache_behavior {
    viewer_protocol_policy = "allow-all"
    allowed_methods        = ["example"]
    cached_methods         = ["example"]
    target_origin_id       = "example"
  }
  origin {
    domain_name = "example"
    origin_id   = "example"
  }
  restrictions {
    geo_restriction {
      restriction_type = "example"
    }
  }
}

# want: aws_cloudfront_https unknown
resource "aws_cloudfront_distribution" "unknown" {
  enabled = true
  viewer_certificate {
    minimum_protocol_version = "TLSv1.2_2021"
  }
  default_cache_behavior {
    viewer_protocol_policy = local.later
    allowed_methods        = ["example"]
    cached_methods         = ["example"]
    target_origin_id       = "example"
  }
  origin {
    domain_name = "example"
    origin_id   = "example"
  }
  restrictions {
    geo_restriction {
      restriction_type = "example"
    }
  }
}

# want: aws_cloudfront_modern_tls deny
resource "aws_cloudfront_distribution" "bad_2" {
  enabled = true
  viewer_certificate {
    minimum_protocol_version = "TLSv1"
  }
  default_cache_behavior {
    viewer_protocol_policy = "https-only"
    allowed_methods        = ["example"]
    cached_methods         = ["example"]
    target_origin_id       = "example"
  }
  origin {
    domain_name = "example"
    origin_id   = "example"
  }
  restrictions {
    geo_restriction {
      restriction_type = "example"
    }
  }
}

# want: aws_cloudfront_modern_tls unknown
resource "aws_cloudfront_distribution" "unknown_2" {
  enabled = true
  viewer_certificate {
    minimum_protocol_version = local.later
  }
  default_cache_behavior {
    viewer_protocol_policy = "https-only"
    allowed_methods        = ["example"]
    cached_methods         = ["example"]
    target_origin_id       = "example"
  }
  origin {
    domain_name = "example"
    origin_id   = "example"
  }
  restrictions {
    geo_restriction {
      restriction_type = "example"
    }
  }
}

resource "aws_db_instance" "good" {
  storage_encrypted       = true
  backup_retention_period = 7
  deletion_protection     = true
  instance_class          = "example"
}

# want: aws_database_encrypted deny
resource "aws_db_instance" "bad" {
  storage_encrypted       = false
  backup_retention_period = 7
  deletion_protection     = true
  instance_class          = "example"
}

# want: aws_database_encrypted unknown
resource "aws_db_instance" "unknown" {
  storage_encrypted       = local.later
  backup_retention_period = 7
  deletion_protection     = true
  instance_class          = "example"
}

resource "aws_ebs_volume" "good" {
  encrypted         = true
  availability_zone = "example"
}

# want: aws_ebs_volume_encrypted deny
resource "aws_ebs_volume" "bad" {
  encrypted         = false
  availability_zone = "example"
}

# want: aws_ebs_volume_encrypted unknown
resource "aws_ebs_volume" "unknown" {
  encrypted         = local.later
  availability_zone = "example"
}

resource "aws_efs_file_system" "good" {
  encrypted = true
}

# want: aws_efs_encrypted deny
resource "aws_efs_file_system" "bad" {
  encrypted = false
}

# want: aws_efs_encrypted unknown
resource "aws_efs_file_system" "unknown" {
  encrypted = local.later
}

resource "aws_elasticache_replication_group" "good" {
  at_rest_encryption_enabled = true
  transit_encryption_enabled = true
  description                = "example"
  replication_group_id       = "example"
}

# want: aws_elasticache_encrypted deny
resource "aws_elasticache_replication_group" "bad" {
  at_rest_encryption_enabled = false
  transit_encryption_enabled = true
  description                = "example"
  replication_group_id       = "example"
}

# want: aws_elasticache_encrypted unknown
resource "aws_elasticache_replication_group" "unknown" {
  at_rest_encryption_enabled = local.later
  transit_encryption_enabled = true
  description                = "example"
  replication_group_id       = "example"
}

# want: aws_elasticache_tls deny
resource "aws_elasticache_replication_group" "bad_2" {
  at_rest_encryption_enabled = true
  transit_encryption_enabled = false
  description                = "example"
  replication_group_id       = "example"
}

# want: aws_elasticache_tls unknown
resource "aws_elasticache_replication_group" "unknown_2" {
  at_rest_encryption_enabled = true
  transit_encryption_enabled = local.later
  description                = "example"
  replication_group_id       = "example"
}

resource "aws_kinesis_stream" "good" {
  encryption_type = "KMS"
  name            = "example"
}

# want: aws_kinesis_encrypted deny
resource "aws_kinesis_stream" "bad" {
  encryption_type = "NONE"
  name            = "example"
}

# want: aws_kinesis_encrypted unknown
resource "aws_kinesis_stream" "unknown" {
  encryption_type = local.later
  name            = "example"
}

resource "aws_msk_cluster" "good" {
  cluster_name           = "example"
  kafka_version          = "example"
  number_of_broker_nodes = 1
  broker_node_group_info {
    client_subnets  = ["example"]
    instance_type   = "example"
    security_groups = ["example"]
  }
}

# want: aws_msk_tls deny
resource "aws_msk_cluster" "bad_2" {
  cluster_name           = "example"
  kafka_version          = "example"
  number_of_broker_nodes = 1
  encryption_info {
    encryption_in_transit {
      client_broker = "PLAINTEXT"
    }
  }
  broker_node_group_info {
    client_subnets  = ["example"]
    instance_type   = "example"
    security_groups = ["example"]
  }
}

# want: aws_msk_tls unknown
resource "aws_msk_cluster" "unknown" {
  cluster_name           = "example"
  kafka_version          = "example"
  number_of_broker_nodes = 1
  encryption_info {
    encryption_in_transit {
      client_broker = local.later
    }
  }
  broker_node_group_info {
    client_subnets  = ["example"]
    instance_type   = "example"
    security_groups = ["example"]
  }
}

# want: aws_opensearch_encrypted deny
resource "aws_opensearch_domain" "bad_2" {
  domain_name = "example"
  encrypt_at_rest {
    enabled = false
  }
  node_to_node_encryption {
    enabled = true
  }
}

# want: aws_opensearch_encrypted unknown
resource "aws_opensearch_domain" "unknown_2" {
  domain_name = "example"
  encrypt_at_rest {
    enabled = local.later
  }
  node_to_node_encryption {
    enabled = true
  }
}

# want: aws_opensearch_https deny
resource "aws_opensearch_domain" "bad_3" {
  domain_name = "example"
  encrypt_at_rest {
    enabled = true
  }
  node_to_node_encryption {
    enabled = true
  }
  domain_endpoint_options {
    enforce_https = false
  }
}

# want: aws_opensearch_https unknown
resource "aws_opensearch_domain" "unknown_3" {
  domain_name = "example"
  encrypt_at_rest {
    enabled = true
  }
  node_to_node_encryption {
    enabled = true
  }
  domain_endpoint_options {
    enforce_https = local.later
  }
}

resource "aws_redshift_cluster" "good" {
  cluster_identifier = "example"
  node_type          = "example"
}

# want: aws_redshift_encrypted deny
resource "aws_redshift_cluster" "bad" {
  encrypted          = false
  cluster_identifier = "example"
  node_type          = "example"
}

# want: aws_redshift_encrypted unknown
resource "aws_redshift_cluster" "unknown" {
  encrypted          = local.later
  cluster_identifier = "example"
  node_type          = "example"
}

resource "aws_sqs_queue" "good" {
}

# want: aws_sqs_encrypted deny
resource "aws_sqs_queue" "bad" {
  sqs_managed_sse_enabled = false
}

# want: aws_sqs_encrypted unknown
resource "aws_sqs_queue" "unknown" {
  sqs_managed_sse_enabled = local.later
}

resource "aws_glue_data_catalog_encryption_settings" "good" {
  data_catalog_encryption_settings {
    connection_password_encryption {
      return_connection_password_encrypted = true
    }
    encryption_at_rest {
      catalog_encryption_mode = "SSE-KMS"
    }
  }
}

# want: aws_storage_encrypted deny
resource "aws_glue_data_catalog_encryption_settings" "bad" {
  data_catalog_encryption_settings {
    connection_password_encryption {
      return_connection_password_encrypted = false
    }
    encryption_at_rest {
      catalog_encryption_mode = "SSE-KMS"
    }
  }
}

# want: aws_elasticache_tls deny
resource "aws_elasticache_cluster" "lone_redis" {
  cluster_id = "example"
  engine     = "redis"
}

resource "aws_elasticache_cluster" "member" {
  cluster_id           = "example"
  replication_group_id = "example"
}
