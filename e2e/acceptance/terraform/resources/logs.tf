resource "aws_cloudwatch_log_group" "tasks" {
  name              = "/ecs/tasks"
  retention_in_days = local.first ? 7 : 30
  tags              = local.tags
}

resource "aws_cloudwatch_log_group" "losing_settings" {
  name_prefix                 = "/ecs/other-"
  log_group_class             = "INFREQUENT_ACCESS"
  retention_in_days           = local.first ? 1 : null
  kms_key_id                  = local.first ? local.key : null
  deletion_protection_enabled = local.first
}

resource "aws_cloudwatch_log_group" "gaining_settings" {
  name              = "plain"
  retention_in_days = local.first ? null : 365
  kms_key_id        = local.first ? null : local.key
}

resource "aws_cloudwatch_log_stream" "notes" {
  name           = "notes/today"
  log_group_name = aws_cloudwatch_log_group.tasks.name
}

data "aws_cloudwatch_log_group" "tasks" {
  name = aws_cloudwatch_log_group.tasks.name
}

data "aws_cloudwatch_log_groups" "ecs" {
  log_group_name_prefix = "/ecs/"
  depends_on            = [aws_cloudwatch_log_group.tasks, aws_cloudwatch_log_group.losing_settings]
}
