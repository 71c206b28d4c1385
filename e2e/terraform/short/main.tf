# It has no job queue and no cluster of its own, since the provider sleeps after making those.
terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "~> 6.0" }
  }
}

provider "aws" {
  region = "us-east-1"
  default_tags {
    tags = { team = "data" }
  }
}

resource "aws_cloudwatch_log_group" "worker" {
  name              = "worker"
  retention_in_days = 7
}

resource "aws_batch_compute_environment" "jobs" {
  name = "jobs"
  type = "MANAGED"
  compute_resources {
    type               = "FARGATE"
    max_vcpus          = 4
    subnets            = ["subnet-1"]
    security_group_ids = ["sg-1"]
  }
}

resource "aws_batch_job_definition" "hello" {
  name                 = "hello"
  type                 = "container"
  container_properties = jsonencode({ image = "busybox", vcpus = 1, memory = 64 })
}

resource "aws_ecs_task_definition" "worker" {
  family                = "worker"
  container_definitions = jsonencode([{ name = "worker", image = "busybox", memory = 32, command = ["sleep", "3600"] }])
}

resource "aws_ecs_service" "worker" {
  name                  = "worker"
  task_definition       = aws_ecs_task_definition.worker.arn
  desired_count         = 1
  wait_for_steady_state = true
}
