resource "aws_ecs_task_definition" "good" {
  container_definitions = jsonencode([{ name = "app", image = "app:1" }])
  family                = "example"
}

# want: aws_containers_not_privileged deny
resource "aws_ecs_task_definition" "bad" {
  container_definitions = jsonencode([{ name = "app", image = "app:1", privileged = true }])
  family                = "example"
}

# want: aws_containers_not_privileged unknown
resource "aws_ecs_task_definition" "unknown" {
  container_definitions = local.later
  family                = "example"
}

# want: aws_containers_not_privileged deny
resource "aws_ecs_task_definition" "socket" {
  container_definitions = jsonencode([{ name = "app", image = "app:1" }])
  family                = "example"
  volume {
    name      = "docker"
    host_path = "/var/run/docker.sock"
  }
}

# want: aws_containers_not_privileged deny
resource "aws_batch_job_definition" "bad" {
  container_properties = jsonencode({ image = "app:1", privileged = true })
  name                 = "example"
  type                 = "example"
}

resource "aws_guardduty_detector" "good" {
}

# want: aws_safeguards_on deny
resource "aws_guardduty_detector" "bad" {
  enable = false
}

# want: aws_safeguards_on unknown
resource "aws_guardduty_detector" "unknown" {
  enable = local.later
}

resource "aws_ec2_instance_metadata_defaults" "good" {
}

# want: aws_instance_imdsv2 deny
resource "aws_ec2_instance_metadata_defaults" "bad" {
  http_tokens = "optional"
}

# want: aws_instance_imdsv2 unknown
resource "aws_ec2_instance_metadata_defaults" "unknown" {
  http_tokens = local.later
}

resource "aws_cloudtrail" "good" {
  enable_log_file_validation = true
  name                       = "example"
  s3_bucket_name             = "example"
}

# want: aws_cloudtrail_logging deny
resource "aws_cloudtrail" "bad" {
  enable_log_file_validation = true
  enable_logging             = false
  name                       = "example"
  s3_bucket_name             = "example"
}

# want: aws_cloudtrail_logging unknown
resource "aws_cloudtrail" "unknown" {
  enable_log_file_validation = true
  enable_logging             = local.later
  name                       = "example"
  s3_bucket_name             = "example"
}

# want: aws_cloudtrail_validation deny
resource "aws_cloudtrail" "bad_2" {
  enable_log_file_validation = false
  name                       = "example"
  s3_bucket_name             = "example"
}

# want: aws_cloudtrail_validation unknown
resource "aws_cloudtrail" "unknown_2" {
  enable_log_file_validation = local.later
  name                       = "example"
  s3_bucket_name             = "example"
}

# want: aws_database_deletion_protection deny
resource "aws_db_instance" "bad_2" {
  storage_encrypted       = true
  backup_retention_period = 7
  deletion_protection     = false
  instance_class          = "example"
}

# want: aws_database_deletion_protection unknown
resource "aws_db_instance" "unknown_2" {
  storage_encrypted       = true
  backup_retention_period = 7
  deletion_protection     = local.later
  instance_class          = "example"
}

# want: aws_rds_backups_kept deny
resource "aws_db_instance" "bad_3" {
  storage_encrypted       = true
  backup_retention_period = 0
  deletion_protection     = true
  instance_class          = "example"
}

# want: aws_rds_backups_kept unknown
resource "aws_db_instance" "unknown_3" {
  storage_encrypted       = true
  backup_retention_period = local.later
  deletion_protection     = true
  instance_class          = "example"
}

resource "aws_dynamodb_table" "good" {
  name = "example"
  point_in_time_recovery {
    enabled = true
  }
}

# want: aws_dynamodb_recoverable deny
resource "aws_dynamodb_table" "bad" {
  name = "example"
  point_in_time_recovery {
    enabled = false
  }
}

# want: aws_dynamodb_recoverable unknown
resource "aws_dynamodb_table" "unknown" {
  name = "example"
  point_in_time_recovery {
    enabled = local.later
  }
}

resource "aws_ecr_repository" "good" {
  image_tag_mutability = "IMMUTABLE"
  name                 = "example"
}

# want: aws_ecr_tags_immutable deny
resource "aws_ecr_repository" "bad" {
  image_tag_mutability = "MUTABLE"
  name                 = "example"
}

# want: aws_ecr_tags_immutable unknown
resource "aws_ecr_repository" "unknown" {
  image_tag_mutability = local.later
  name                 = "example"
}

# want: aws_eks_audit_logs deny
resource "aws_eks_cluster" "bad_2" {
  enabled_cluster_log_types = ["api"]
  name                      = "example"
  role_arn                  = "example"
  vpc_config {
    public_access_cidrs = ["203.0.113.0/24"]
    subnet_ids          = ["example"]
  }
}

# want: aws_eks_audit_logs unknown
resource "aws_eks_cluster" "unknown_2" {
  enabled_cluster_log_types = local.later
  name                      = "example"
  role_arn                  = "example"
  vpc_config {
    public_access_cidrs = ["203.0.113.0/24"]
    subnet_ids          = ["example"]
  }
}

resource "aws_kms_key" "good" {
  enable_key_rotation = true
}

# want: aws_kms_key_rotated deny
resource "aws_kms_key" "bad" {
  enable_key_rotation = false
}

# want: aws_kms_key_rotated unknown
resource "aws_kms_key" "unknown" {
  enable_key_rotation = local.later
}
