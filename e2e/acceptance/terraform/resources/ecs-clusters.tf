locals {
  namespace = "arn:aws:servicediscovery:us-east-1:000000000000:namespace/ns-1"
}

resource "aws_ecs_account_setting_default" "trunking" {
  name  = "awsvpcTrunking"
  value = local.first ? "enabled" : "disabled"
}

resource "aws_ecs_cluster" "main" {
  name = "main"
  tags = local.tags
  setting {
    name  = "containerInsights"
    value = local.first ? "enabled" : "enhanced"
  }
  service_connect_defaults {
    namespace = local.namespace
  }
  configuration {
    execute_command_configuration {
      kms_key_id = local.key
      logging    = "OVERRIDE"
      log_configuration {
        cloud_watch_log_group_name     = aws_cloudwatch_log_group.tasks.name
        cloud_watch_encryption_enabled = local.first
        s3_bucket_name                 = "sessions"
        s3_key_prefix                  = local.first ? "exec/" : null
      }
    }
    managed_storage_configuration {
      fargate_ephemeral_storage_kms_key_id = local.key
    }
  }
}

resource "aws_ecs_cluster" "bare" {
  name = "bare"
}

resource "aws_ecs_capacity_provider" "scaled" {
  name = "scaled"
  tags = local.tags
  auto_scaling_group_provider {
    auto_scaling_group_arn         = "arn:aws:autoscaling:us-east-1:000000000000:autoScalingGroup:1:autoScalingGroupName/scaled"
    managed_termination_protection = local.first ? "ENABLED" : "DISABLED"
    managed_draining               = local.first ? "DISABLED" : "ENABLED"
    managed_scaling {
      status                    = "ENABLED"
      target_capacity           = 40 * var.revision
      minimum_scaling_step_size = var.revision
      maximum_scaling_step_size = 10
      instance_warmup_period    = local.first ? 60 : 0
    }
  }
}

resource "aws_ecs_capacity_provider" "bare" {
  name = "bare"
  auto_scaling_group_provider {
    auto_scaling_group_arn = "arn:aws:autoscaling:us-east-1:000000000000:autoScalingGroup:2:autoScalingGroupName/bare"
  }
}

resource "aws_ecs_cluster_capacity_providers" "main" {
  cluster_name = aws_ecs_cluster.main.name
  capacity_providers = concat(
    ["FARGATE", "FARGATE_SPOT", aws_ecs_capacity_provider.scaled.name],
    local.first ? [aws_ecs_capacity_provider.bare.name] : [],
  )
  default_capacity_provider_strategy {
    capacity_provider = "FARGATE"
    base              = 1
    weight            = var.revision
  }
  default_capacity_provider_strategy {
    capacity_provider = "FARGATE_SPOT"
  }
}

# A tag on a cluster that Batch owns.
resource "aws_ecs_tag" "owner" {
  resource_arn = aws_batch_compute_environment.fargate.ecs_cluster_arn
  key          = "owner"
  value        = "revision ${var.revision}"
}

data "aws_ecs_cluster" "main" {
  cluster_name = aws_ecs_cluster.main.name
}

data "aws_ecs_clusters" "all" {
  depends_on = [aws_ecs_cluster.main, aws_ecs_cluster.bare]
}
