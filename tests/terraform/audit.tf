# The audit trail that docs/migration.md moves, applied by the delegated administrator.
data "aws_caller_identity" "current" {}

data "aws_region" "current" {}

locals {
  trail_arn  = "arn:aws:cloudtrail:${data.aws_region.current.region}:${var.management_account}:trail/org-cloudtrail"
  cloudtrail = { Service = "cloudtrail.amazonaws.com" }
  tags       = { team = "security" }
}

resource "aws_kms_key" "audit" {
  description         = "Encrypts the organization's audit logs"
  enable_key_rotation = true
  tags                = local.tags
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      {
        Sid       = "Administrators"
        Effect    = "Allow"
        Principal = { AWS = "arn:aws:iam::${data.aws_caller_identity.current.account_id}:root" }
        Action    = "kms:*"
        Resource  = "*"
      },
      {
        Sid       = "AWSCloudTrailEncrypt"
        Effect    = "Allow"
        Principal = local.cloudtrail
        Action    = ["kms:GenerateDataKey*", "kms:DescribeKey"]
        Resource  = "*"
        Condition = { StringEquals = { "aws:SourceArn" = local.trail_arn } }
      },
      {
        Sid       = "AWSCloudTrailBucketKey"
        Effect    = "Allow"
        Principal = local.cloudtrail
        Action    = "kms:Decrypt"
        Resource  = "*"
      },
    ]
  })
}

resource "aws_kms_alias" "audit" {
  name          = "alias/audit-logs"
  target_key_id = aws_kms_key.audit.key_id
}

resource "aws_s3_bucket" "audit" {
  bucket = var.bucket
  tags   = local.tags
}

resource "aws_s3_bucket_versioning" "audit" {
  bucket = aws_s3_bucket.audit.id
  versioning_configuration {
    status = "Enabled"
  }
}

resource "aws_s3_bucket_server_side_encryption_configuration" "audit" {
  bucket = aws_s3_bucket.audit.id
  rule {
    bucket_key_enabled = true
    apply_server_side_encryption_by_default {
      sse_algorithm     = "aws:kms"
      kms_master_key_id = aws_kms_key.audit.arn
    }
  }
}

resource "aws_s3_bucket_policy" "audit" {
  bucket = aws_s3_bucket.audit.id
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      {
        Sid       = "TlsOnly"
        Effect    = "Deny"
        Principal = "*"
        Action    = "s3:*"
        Resource  = [aws_s3_bucket.audit.arn, "${aws_s3_bucket.audit.arn}/*"]
        Condition = { Bool = { "aws:SecureTransport" = "false" } }
      },
      {
        Sid       = "AWSCloudTrailAclCheck"
        Effect    = "Allow"
        Principal = local.cloudtrail
        Action    = "s3:GetBucketAcl"
        Resource  = aws_s3_bucket.audit.arn
        Condition = { StringEquals = { "aws:SourceArn" = local.trail_arn } }
      },
      {
        Sid       = "AWSCloudTrailWrite"
        Effect    = "Allow"
        Principal = local.cloudtrail
        Action    = "s3:PutObject"
        Resource  = [for id in [var.management_account, var.organization] : "${aws_s3_bucket.audit.arn}/AWSLogs/${id}/*"]
        Condition = {
          StringEquals = { "aws:SourceArn" = local.trail_arn, "s3:x-amz-acl" = "bucket-owner-full-control" }
        }
      },
    ]
  })
}

resource "aws_cloudtrail" "audit" {
  name                       = "org-cloudtrail"
  s3_bucket_name             = aws_s3_bucket_policy.audit.bucket
  kms_key_id                 = aws_kms_key.audit.arn
  is_organization_trail      = true
  is_multi_region_trail      = true
  enable_log_file_validation = true
  tags                       = local.tags
}
