# The endpoint, region and dummy credentials come from the environment.
terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}

provider "aws" {
  s3_use_path_style       = var.path_style
  skip_metadata_api_check = true
}

variable "path_style" {
  type    = bool
  default = true
}

variable "bucket" {
  type = string
}

variable "organization" {
  type = string
}

variable "management_account" {
  type = string
}
