terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "~> 6.0" }
  }
}

variable "revision" {
  description = "Changing it updates the state machine in place."
  default     = 1
}

provider "aws" {
  region                  = "us-east-1"
  skip_metadata_api_check = true
  default_tags {
    tags = { revision = var.revision }
  }
}

resource "aws_sfn_activity" "review" {
  name = "review"
}

resource "aws_sfn_state_machine" "report" {
  name     = "report"
  role_arn = "arn:aws:iam::000000000000:role/states"
  publish  = true
  definition = jsonencode({
    StartAt = "Review"
    States  = { Review = { Type = "Task", Resource = aws_sfn_activity.review.id, TimeoutSeconds = 60 * var.revision, End = true } }
  })
}

resource "aws_sfn_alias" "first" {
  name        = "first"
  description = "Revision ${var.revision}"
  routing_configuration {
    state_machine_version_arn = "${aws_sfn_state_machine.report.arn}:1"
    weight                    = 100
  }
}
