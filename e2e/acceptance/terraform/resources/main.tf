# Every Batch resource and data source, and those of ECS and Logs, with many optional fields: drift hides in those.
terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "~> 6.0" }
  }
}

variable "revision" {
  description = "Revision 2 changes, adds and removes fields of every resource."
  default     = 1
}

provider "aws" {
  region = "us-east-1"
  default_tags {
    tags = { revision = var.revision }
  }
}

locals {
  first = var.revision == 1
  # For dynamic blocks.
  only_first = local.first ? [1] : []
  only_later = local.first ? [] : [1]

  tags    = local.first ? { team = "data", dropped = "soon" } : { team = "data + more", empty = "" }
  subnets = local.first ? ["subnet-1"] : ["subnet-1", "subnet-2"]
  groups  = ["sg-${var.revision}"]
  role    = "arn:aws:iam::000000000000:role/any"
  key     = "arn:aws:kms:us-east-1:000000000000:key/11111111-2222-3333-4444-55555555555${var.revision}"
  secret  = "arn:aws:ssm:us-east-1:000000000000:parameter/token"
}
