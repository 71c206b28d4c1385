# What a Batch or ECS configuration makes around itself. It needs only AWS_ENDPOINT_URL and dummy credentials.
terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "~> 6.0" }
  }
}

variable "revision" {
  description = "Changing it updates most resources in place."
  default     = 1
}

provider "aws" {
  region                  = "us-east-1"
  skip_metadata_api_check = true
  default_tags {
    tags = { revision = var.revision }
  }
}

data "aws_caller_identity" "current" {}

data "aws_availability_zones" "available" {
  state = "available"
}

data "aws_vpc" "default" {
  default = true
}

data "aws_subnets" "default" {
  filter {
    name   = "vpc-id"
    values = [data.aws_vpc.default.id]
  }
}

resource "aws_vpc" "main" {
  cidr_block           = "10.1.0.0/16"
  enable_dns_hostnames = true
}

resource "aws_subnet" "public" {
  count                   = 2
  vpc_id                  = aws_vpc.main.id
  cidr_block              = cidrsubnet(aws_vpc.main.cidr_block, 8, count.index)
  availability_zone       = data.aws_availability_zones.available.names[count.index]
  map_public_ip_on_launch = true
}

resource "aws_internet_gateway" "main" {
  vpc_id = aws_vpc.main.id
}

resource "aws_route_table" "public" {
  vpc_id = aws_vpc.main.id
  route {
    cidr_block = "0.0.0.0/0"
    gateway_id = aws_internet_gateway.main.id
  }
}

resource "aws_route_table_association" "public" {
  subnet_id      = aws_subnet.public[0].id
  route_table_id = aws_route_table.public.id
}

resource "aws_security_group" "inline" {
  name   = "inline"
  vpc_id = aws_vpc.main.id
  ingress {
    description = "web"
    protocol    = "tcp"
    from_port   = 80
    to_port     = 80 + var.revision
    cidr_blocks = ["10.0.0.0/8"]
    self        = true
  }
  egress {
    protocol         = "-1"
    from_port        = 0
    to_port          = 0
    cidr_blocks      = ["0.0.0.0/0"]
    ipv6_cidr_blocks = ["::/0"]
  }
}

resource "aws_security_group" "separate" {
  name_prefix = "separate-"
  vpc_id      = aws_vpc.main.id
}

resource "aws_security_group_rule" "from_inline" {
  security_group_id        = aws_security_group.separate.id
  description              = "revision ${var.revision}"
  type                     = "ingress"
  protocol                 = "tcp"
  from_port                = 5432
  to_port                  = 5432
  source_security_group_id = aws_security_group.inline.id
}

resource "aws_vpc_security_group_ingress_rule" "https" {
  security_group_id = aws_security_group.separate.id
  ip_protocol       = "tcp"
  from_port         = 443
  to_port           = 443 + var.revision
  cidr_ipv4         = "10.1.0.0/16"
}

resource "aws_vpc_security_group_egress_rule" "all" {
  security_group_id = aws_security_group.separate.id
  ip_protocol       = "-1"
  cidr_ipv4         = "0.0.0.0/0"
}

data "aws_iam_policy_document" "trust" {
  statement {
    actions = ["sts:AssumeRole"]
    principals {
      type        = "Service"
      identifiers = ["ecs-tasks.amazonaws.com"]
    }
  }
}

resource "aws_iam_role" "task" {
  name               = "task"
  description        = "revision ${var.revision}"
  assume_role_policy = data.aws_iam_policy_document.trust.json
}

resource "aws_iam_role_policy" "secrets" {
  name = "secrets"
  role = aws_iam_role.task.id
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "secretsmanager:GetSecretValue", Resource = aws_secretsmanager_secret.database.arn }]
  })
}

resource "aws_iam_policy" "results" {
  name = "results"
  path = "/jobs/"
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = ["s3:PutObject"], Resource = "arn:aws:s3:::results/${var.revision} + more/*" }]
  })
}

resource "aws_iam_role_policy_attachment" "results" {
  role       = aws_iam_role.task.name
  policy_arn = aws_iam_policy.results.arn
}

resource "aws_iam_role_policy_attachment" "execution" {
  role       = aws_iam_role.task.name
  policy_arn = "arn:aws:iam::aws:policy/service-role/AmazonECSTaskExecutionRolePolicy"
}

resource "aws_iam_instance_profile" "task" {
  name = "task"
  role = aws_iam_role.task.name
}

resource "aws_iam_service_linked_role" "batch" {
  aws_service_name = "batch.amazonaws.com"
}

resource "aws_ssm_parameter" "subnets" {
  name  = "/network/default-subnets"
  type  = "StringList"
  value = join(",", data.aws_subnets.default.ids)
}

resource "aws_ssm_parameter" "token" {
  name        = "token"
  description = "for account ${data.aws_caller_identity.current.account_id}"
  type        = "SecureString"
  value       = "token-${var.revision}"
}

resource "aws_secretsmanager_secret" "database" {
  name = "jobs/database"
}

resource "aws_secretsmanager_secret_version" "database" {
  secret_id     = aws_secretsmanager_secret.database.id
  secret_string = jsonencode({ password = "password-${var.revision}" })
}

resource "aws_cloudwatch_log_group" "events" {
  name = "/aws/events/jobs"
}

resource "aws_cloudwatch_event_rule" "failed_jobs" {
  name          = "failed-jobs"
  description   = "revision ${var.revision}"
  event_pattern = jsonencode({ source = ["aws.batch"], detail = { status = ["FAILED"] } })
}

resource "aws_cloudwatch_event_target" "log" {
  rule = aws_cloudwatch_event_rule.failed_jobs.name
  arn  = aws_cloudwatch_log_group.events.arn
}

resource "aws_cloudwatch_event_bus" "uploads" {
  name = "uploads"
}

resource "aws_cloudwatch_event_rule" "upload" {
  name           = "upload"
  event_bus_name = aws_cloudwatch_event_bus.uploads.name
  event_pattern  = jsonencode({ detail = { key = [{ suffix = ".csv" }] } })
}

resource "aws_cloudwatch_event_target" "job" {
  rule           = aws_cloudwatch_event_rule.upload.name
  event_bus_name = aws_cloudwatch_event_bus.uploads.name
  arn            = "arn:aws:batch:us-east-1:${data.aws_caller_identity.current.account_id}:job-queue/imports"
  role_arn       = aws_iam_role.task.arn
  batch_target {
    job_definition = "import"
    job_name       = "import"
    job_attempts   = 1 + var.revision
  }
  input_transformer {
    input_paths    = { key = "$.detail.key" }
    input_template = "{\"Parameters\": {\"key\": <key>}}"
  }
}
