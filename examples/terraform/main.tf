terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "~> 6.0" }
  }
}

provider "aws" {
  region = local.region
}

locals {
  region = "us-east-1"
}

# The network

resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
}

resource "aws_subnet" "public" {
  vpc_id     = aws_vpc.main.id
  cidr_block = "10.0.1.0/24"
}

resource "aws_internet_gateway" "main" {
  vpc_id = aws_vpc.main.id
}

resource "aws_route" "internet" {
  route_table_id         = aws_vpc.main.main_route_table_id
  destination_cidr_block = "0.0.0.0/0"
  gateway_id             = aws_internet_gateway.main.id
}

resource "aws_security_group" "tasks" {
  name   = "tasks"
  vpc_id = aws_vpc.main.id
  egress {
    protocol    = "-1"
    from_port   = 0
    to_port     = 0
    cidr_blocks = ["0.0.0.0/0"]
  }
}

# The role that pulls images and writes logs

resource "aws_iam_role" "execution" {
  name = "execution"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ecs-tasks.amazonaws.com" } }]
  })
}

resource "aws_iam_role_policy_attachment" "execution" {
  role       = aws_iam_role.execution.name
  policy_arn = "arn:aws:iam::aws:policy/service-role/AmazonECSTaskExecutionRolePolicy"
}

# A Batch queue, and a job to submit to it

resource "aws_batch_compute_environment" "fargate" {
  name = "fargate"
  type = "MANAGED"
  compute_resources {
    type               = "FARGATE"
    max_vcpus          = 4
    subnets            = [aws_subnet.public.id]
    security_group_ids = [aws_security_group.tasks.id]
  }
}

resource "aws_batch_job_queue" "jobs" {
  name     = "jobs"
  state    = "ENABLED"
  priority = 1
  compute_environment_order {
    order               = 1
    compute_environment = aws_batch_compute_environment.fargate.arn
  }
}

resource "aws_batch_job_definition" "greet" {
  name                  = "greet"
  type                  = "container"
  platform_capabilities = ["FARGATE"]
  parameters            = { who = "world" }
  container_properties = jsonencode({
    image                = "busybox"
    command              = ["echo", "hello", "Ref::who"]
    resourceRequirements = [{ type = "VCPU", value = "0.25" }, { type = "MEMORY", value = "512" }]
    executionRoleArn     = aws_iam_role.execution.arn
    networkConfiguration = { assignPublicIp = "ENABLED" }
  })
  retry_strategy {
    attempts = 2
  }
}

# An ECS service

resource "aws_ecs_cluster" "main" {
  name = "main"
}

resource "aws_cloudwatch_log_group" "clock" {
  name              = "/ecs/clock"
  retention_in_days = 7
}

resource "aws_ecs_task_definition" "clock" {
  family                   = "clock"
  requires_compatibilities = ["FARGATE"]
  network_mode             = "awsvpc"
  cpu                      = 256
  memory                   = 512
  execution_role_arn       = aws_iam_role.execution.arn
  container_definitions = jsonencode([{
    name    = "clock"
    image   = "busybox"
    command = ["sh", "-c", "trap exit TERM; while date; do sleep 5 & wait; done"]
    logConfiguration = {
      logDriver = "awslogs"
      options = {
        awslogs-group         = aws_cloudwatch_log_group.clock.name
        awslogs-region        = local.region
        awslogs-stream-prefix = "clock"
      }
    }
  }])
}

resource "aws_ecs_service" "clock" {
  name                  = "clock"
  cluster               = aws_ecs_cluster.main.arn
  task_definition       = aws_ecs_task_definition.clock.arn
  launch_type           = "FARGATE"
  desired_count         = 1
  wait_for_steady_state = true
  network_configuration {
    subnets          = [aws_subnet.public.id]
    security_groups  = [aws_security_group.tasks.id]
    assign_public_ip = true
  }
}
