# Which of each two is referred to is not known until apply.

# want: aws_s3_bucket_has_access_block unknown
# want: aws_s3_bucket_versioned unknown
resource "aws_s3_bucket" "either" {
  count = 2
}

resource "aws_s3_bucket_public_access_block" "either" {
  bucket                  = aws_s3_bucket.either[local.later].id
  block_public_acls       = true
  block_public_policy     = true
  ignore_public_acls      = true
  restrict_public_buckets = true
}

resource "aws_s3_bucket_versioning" "either" {
  bucket = aws_s3_bucket.either[local.later].id
  versioning_configuration {
    status = "Enabled"
  }
}

# want: aws_vpc_flow_logs unknown
resource "aws_vpc" "either" {
  count      = 2
  cidr_block = "10.0.0.0/16"
}

resource "aws_flow_log" "either" {
  vpc_id       = aws_vpc.either[local.later].id
  traffic_type = "ALL"
}

# want: aws_api_gateway_access_logs unknown
resource "aws_apigatewayv2_stage" "unknown" {
  api_id = "example"
  name   = "example"
  dynamic "access_log_settings" {
    for_each = local.later
    content {
      destination_arn = access_log_settings.value
      format          = "$context.requestId"
    }
  }
}

resource "aws_iam_access_key" "good" {
  user = "mail"
}

resource "aws_secretsmanager_secret_version" "key" {
  secret_id     = "mail"
  secret_string = aws_iam_access_key.good.secret
}

# want: aws_access_key_not_copied deny
resource "aws_iam_access_key" "bad" {
  user = "mail"
}

# want: aws_access_key_not_copied unknown
resource "aws_iam_access_key" "unknown" {
  count = 2
  user  = "mail"
}

resource "aws_s3_object" "key" {
  bucket  = "example"
  key     = "example"
  content = "${aws_iam_access_key.bad.secret} ${aws_iam_access_key.unknown[local.later].secret}"
}
