resource "aws_s3_bucket_policy" "good" {
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = { AWS = "arn:aws:iam::111122223333:root" }
      Action    = "s3:GetObject"
      Resource  = "arn:aws:s3:::files/*"
    }]
  })
  bucket = "example"
}

# want: aws_resource_policy_not_public deny
resource "aws_s3_bucket_policy" "everyone" {
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = "*"
      Action    = "s3:GetObject"
      Resource  = "arn:aws:s3:::files/*"
    }]
  })
  bucket = "example"
}

# want: aws_resource_policy_not_public unknown
# want: aws_service_access_has_source unknown
resource "aws_s3_bucket_policy" "unknown" {
  policy = local.later
  bucket = "example"
}

# want: aws_resource_policy_not_public deny
resource "aws_s3_bucket_policy" "referer" {
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = "*"
      Action    = "s3:GetObject"
      Resource  = "arn:aws:s3:::files/*"
      Condition = { StringLike = { "aws:Referer" = "https://shop.example/*" } }
    }]
  })
  bucket = "example"
}

# want: aws_resource_policy_not_public deny
resource "aws_s3_bucket_policy" "halves" {
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = "*"
      Action    = "s3:GetObject"
      Resource  = "arn:aws:s3:::files/*"
      Condition = { IpAddress = { "aws:SourceIp" = ["0.0.0.0/1", "128.0.0.0/1"] } }
    }]
  })
  bucket = "example"
}

# want: aws_resource_policy_not_public deny
resource "aws_s3_bucket_policy" "if_exists" {
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = "*"
      Action    = "s3:GetObject"
      Resource  = "arn:aws:s3:::files/*"
      Condition = { StringEqualsIfExists = { "aws:SourceVpc" = "vpc-1" } }
    }]
  })
  bucket = "example"
}

# want: aws_resource_policy_not_public deny
resource "aws_s3_bucket_policy" "any_account" {
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = "*"
      Action    = "s3:GetObject"
      Resource  = "arn:aws:s3:::files/*"
      Condition = { ArnLike = { "aws:PrincipalArn" = "arn:aws:iam::*:role/reader" } }
    }]
  })
  bucket = "example"
}

# want: aws_resource_policy_not_public deny
resource "aws_s3_bucket_policy" "any_bucket" {
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = "*"
      Action    = "s3:GetObject"
      Resource  = "arn:aws:s3:::files/*"
      Condition = { ArnLike = { "aws:SourceArn" = "arn:aws:s3:::*" } }
    }]
  })
  bucket = "example"
}

# want: aws_resource_policy_not_public deny
resource "aws_s3_bucket_policy" "own_tag" {
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = "*"
      Action    = "s3:GetObject"
      Resource  = "arn:aws:s3:::files/*"
      Condition = { StringEquals = { "aws:PrincipalTag/team" = "shop" } }
    }]
  })
  bucket = "example"
}

resource "aws_s3_bucket_policy" "own_topics" {
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = "*"
      Action    = "s3:GetObject"
      Resource  = "arn:aws:s3:::files/*"
      Condition = { ArnLike = { "aws:SourceArn" = "arn:aws:sns:*:111122223333:*" } }
    }]
  })
  bucket = "example"
}

resource "aws_s3_bucket_policy" "others_denied" {
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = "*"
      Action    = "s3:GetObject"
      Resource  = "arn:aws:s3:::files/*"
      }, {
      Effect    = "Deny"
      Principal = "*"
      Action    = "s3:GetObject"
      Resource  = "arn:aws:s3:::files/*"
      Condition = { StringNotEquals = { "aws:SourceVpce" = "vpce-1" } }
    }]
  })
  bucket = "example"
}

# want: aws_resource_policy_not_public deny
resource "aws_s3_bucket_policy" "only_http_denied" {
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = "*"
      Action    = "s3:GetObject"
      Resource  = "arn:aws:s3:::files/*"
      }, {
      Effect    = "Deny"
      Principal = "*"
      Action    = "s3:GetObject"
      Resource  = "arn:aws:s3:::files/*"
      Condition = { Bool = { "aws:SecureTransport" = "false" } }
    }]
  })
  bucket = "example"
}

# want: aws_resource_policy_not_public deny
resource "aws_s3_bucket_policy" "only_writes_denied" {
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = "*"
      Action    = "s3:GetObject"
      Resource  = "arn:aws:s3:::files/*"
      }, {
      Effect    = "Deny"
      Principal = "*"
      Action    = "s3:PutObject"
      Resource  = "arn:aws:s3:::files/*"
      Condition = { StringNotEquals = { "aws:SourceVpce" = "vpce-1" } }
    }]
  })
  bucket = "example"
}

# want: aws_resource_policy_not_public deny
resource "aws_s3control_multi_region_access_point_policy" "bad" {
  details {
    policy = jsonencode({
      Version = "2012-10-17"
      Statement = [{
        Effect    = "Allow"
        Principal = "*"
        Action    = "s3:GetObject"
        Resource  = "arn:aws:s3:::files/*"
      }]
    })
    name = "example"
  }
}

# want: aws_resource_policy_not_public deny
resource "aws_cloudwatch_event_permission" "bad" {
  principal    = "*"
  statement_id = "example"
}

# want: aws_resource_policy_not_public deny
resource "aws_vpc_endpoint_service" "bad" {
  allowed_principals  = ["*"]
  acceptance_required = false
}

# want: aws_service_access_has_source deny
resource "aws_s3_bucket_policy" "any_distribution" {
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = { Service = "cloudfront.amazonaws.com" }
      Action    = "s3:GetObject"
      Resource  = "arn:aws:s3:::files/*"
    }]
  })
  bucket = "example"
}

resource "aws_s3_bucket_policy" "own_distribution" {
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = { Service = "cloudfront.amazonaws.com" }
      Action    = "s3:GetObject"
      Resource  = "arn:aws:s3:::files/*"
      Condition = {
        StringEquals = { "AWS:SourceArn" = "arn:aws:cloudfront::111122223333:distribution/E1" }
      }
    }]
  })
  bucket = "example"
}

resource "aws_lambda_permission" "good" {
  principal      = "s3.amazonaws.com"
  source_account = "111122223333"
  action         = "example"
  function_name  = "example"
}

# want: aws_service_access_has_source deny
resource "aws_lambda_permission" "any_bucket" {
  principal     = "s3.amazonaws.com"
  action        = "example"
  function_name = "example"
}

resource "aws_ecrpublic_repository_policy" "good" {
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = "*"
      Action    = "ecr-public:BatchCheckLayerAvailability"
      Resource  = "arn:aws:s3:::files/*"
    }]
  })
  repository_name = "example"
}

# want: aws_resource_policy_not_public deny
resource "aws_ecrpublic_repository_policy" "bad" {
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = "*"
      Action    = "ecr-public:*"
      Resource  = "arn:aws:s3:::files/*"
    }]
  })
  repository_name = "example"
}

resource "aws_lambda_layer_version_permission" "good" {
  action         = "example"
  layer_name     = "example"
  principal      = "example"
  statement_id   = "example"
  version_number = 1
}

# want: aws_lambda_not_public deny
resource "aws_lambda_layer_version_permission" "bad" {
  principal      = "*"
  action         = "example"
  layer_name     = "example"
  statement_id   = "example"
  version_number = 1
}

# want: aws_lambda_not_public unknown
resource "aws_lambda_layer_version_permission" "unknown" {
  principal      = local.later
  action         = "example"
  layer_name     = "example"
  statement_id   = "example"
  version_number = 1
}

resource "aws_s3_object" "good" {
  bucket = "example"
  key    = "example"
}

# want: aws_s3_acl_private deny
resource "aws_s3_object" "bad" {
  acl    = "public-read"
  bucket = "example"
  key    = "example"
}

# want: aws_s3_acl_private unknown
resource "aws_s3_object" "unknown" {
  acl    = local.later
  bucket = "example"
  key    = "example"
}

resource "aws_s3_bucket_public_access_block" "good" {
  block_public_acls       = true
  block_public_policy     = true
  ignore_public_acls      = true
  restrict_public_buckets = true
  bucket                  = "example"
}

# want: aws_s3_access_block_complete deny
resource "aws_s3_bucket_public_access_block" "bad" {
  block_public_acls       = false
  block_public_policy     = true
  ignore_public_acls      = true
  restrict_public_buckets = true
  bucket                  = "example"
}

# want: aws_s3_access_block_complete unknown
resource "aws_s3_bucket_public_access_block" "unknown" {
  block_public_acls       = local.later
  block_public_policy     = true
  ignore_public_acls      = true
  restrict_public_buckets = true
  bucket                  = "example"
}

# want: aws_s3_access_block_complete deny
resource "aws_s3_access_point" "bad" {
  bucket = "example"
  name   = "example"
  public_access_block_configuration {
    block_public_acls = false
  }
}

resource "aws_rds_cluster_snapshot_copy" "good" {
  source_db_cluster_snapshot_identifier = "example"
  target_db_cluster_snapshot_identifier = "example"
}

# want: aws_snapshot_not_public deny
resource "aws_rds_cluster_snapshot_copy" "bad" {
  shared_accounts                       = ["all"]
  source_db_cluster_snapshot_identifier = "example"
  target_db_cluster_snapshot_identifier = "example"
}

# want: aws_snapshot_not_public unknown
resource "aws_rds_cluster_snapshot_copy" "unknown" {
  shared_accounts                       = local.later
  source_db_cluster_snapshot_identifier = "example"
  target_db_cluster_snapshot_identifier = "example"
}

# want: aws_snapshot_not_public deny
resource "aws_ssm_document" "bad" {
  permissions   = { type = "Share", account_ids = "All" }
  content       = "example"
  document_type = "example"
  name          = "example"
}

# want: aws_snapshot_not_public deny
resource "aws_ebs_snapshot_block_public_access" "bad" {
  state = "unblocked"
}
