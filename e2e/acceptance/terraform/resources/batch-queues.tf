resource "aws_batch_compute_environment" "fargate" {
  name = "fargate"
  type = "MANAGED"
  tags = local.tags
  compute_resources {
    type               = "FARGATE"
    max_vcpus          = 8 * var.revision
    subnets            = local.subnets
    security_group_ids = local.groups
  }
}

resource "aws_batch_compute_environment" "fargate_spot" {
  name_prefix  = "spot-"
  type         = "MANAGED"
  state        = local.first ? "ENABLED" : "DISABLED"
  service_role = "${local.role}-${var.revision}"
  compute_resources {
    type               = "FARGATE_SPOT"
    max_vcpus          = 4
    subnets            = ["subnet-1"]
    security_group_ids = ["sg-1"]
  }
}

# With the service-linked role and this strategy, AWS changes nearly everything in place.
resource "aws_batch_compute_environment" "updatable" {
  name = "updatable"
  type = "MANAGED"
  compute_resources {
    type                = local.first ? "EC2" : "SPOT"
    allocation_strategy = local.first ? "BEST_FIT_PROGRESSIVE" : "SPOT_CAPACITY_OPTIMIZED"
    bid_percentage      = local.first ? null : 60
    min_vcpus           = 2 * (var.revision - 1)
    max_vcpus           = 16 * var.revision
    instance_type       = local.first ? ["optimal"] : ["c6i", "m6i.large"]
    instance_role       = "arn:aws:iam::000000000000:instance-profile/revision-${var.revision}"
    ec2_key_pair        = local.first ? "operators" : null
    placement_group     = "close"
    subnets             = local.subnets
    security_group_ids  = local.groups
    tags                = local.first ? { Name = "worker" } : null
    ec2_configuration {
      image_type        = local.first ? "ECS_AL2" : "ECS_AL2023"
      image_id_override = "ami-${var.revision}"
    }
    launch_template {
      launch_template_name = "workers"
      version              = local.first ? "$Latest" : "2"
    }
  }
  update_policy {
    job_execution_timeout_minutes = 10 * var.revision
    terminate_jobs_on_update      = !local.first
  }
}

resource "aws_batch_compute_environment" "best_fit" {
  name         = "best-fit"
  type         = "MANAGED"
  service_role = local.role
  compute_resources {
    type                = "SPOT"
    bid_percentage      = 50
    spot_iam_fleet_role = local.role
    min_vcpus           = local.first ? 2 : 0
    desired_vcpus       = 2 * var.revision
    max_vcpus           = 8 * var.revision
    image_id            = "ami-1"
    instance_type       = ["m5.large"]
    instance_role       = "arn:aws:iam::000000000000:instance-profile/any"
    subnets             = ["subnet-1"]
    security_group_ids  = ["sg-1"]
    launch_template {
      launch_template_id = "lt-1"
    }
  }
}

resource "aws_batch_compute_environment" "unmanaged" {
  name         = "unmanaged"
  type         = "UNMANAGED"
  state        = local.first ? "ENABLED" : "DISABLED"
  service_role = local.role
}

resource "aws_batch_compute_environment" "eks" {
  name = "eks"
  type = "MANAGED"
  eks_configuration {
    eks_cluster_arn      = "arn:aws:eks:us-east-1:000000000000:cluster/any"
    kubernetes_namespace = "jobs"
  }
  compute_resources {
    type                = "EC2"
    allocation_strategy = "BEST_FIT_PROGRESSIVE"
    max_vcpus           = 4 * var.revision
    instance_type       = ["m5.large"]
    instance_role       = "arn:aws:iam::000000000000:instance-profile/any"
    subnets             = local.subnets
    security_group_ids  = local.groups
  }
}

resource "aws_batch_scheduling_policy" "shares" {
  name = "shares"
  tags = local.tags
  fair_share_policy {
    compute_reservation = local.first ? 10 : null
    share_decay_seconds = 600 * var.revision
    share_distribution {
      share_identifier = "team*"
      weight_factor    = 0.1 * var.revision
    }
    dynamic "share_distribution" {
      for_each = local.only_first
      content {
        share_identifier = "guests"
        weight_factor    = 2
      }
    }
  }
}

# AWS gives every policy this block, so one without it never has an empty plan.
resource "aws_batch_scheduling_policy" "bare" {
  name = "bare"
  fair_share_policy {
    share_decay_seconds = 0
  }
}

resource "aws_batch_job_queue" "fair" {
  name                  = "fair"
  state                 = "ENABLED"
  priority              = var.revision
  scheduling_policy_arn = local.first ? aws_batch_scheduling_policy.bare.arn : aws_batch_scheduling_policy.shares.arn
  tags                  = local.tags
  compute_environment_order {
    order               = local.first ? 1 : 3
    compute_environment = aws_batch_compute_environment.fargate.arn
  }
  compute_environment_order {
    order               = 2
    compute_environment = aws_batch_compute_environment.fargate_spot.arn
  }
  job_state_time_limit_action {
    action           = "CANCEL"
    state            = "RUNNABLE"
    reason           = "MISCONFIGURATION:JOB_RESOURCE_REQUIREMENT"
    max_time_seconds = 600 * var.revision
  }
}

resource "aws_batch_job_queue" "ec2" {
  name     = "ec2"
  state    = local.first ? "ENABLED" : "DISABLED"
  priority = 0
  compute_environment_order {
    order               = 0
    compute_environment = aws_batch_compute_environment.updatable.arn
  }
  dynamic "compute_environment_order" {
    for_each = local.only_later
    content {
      order               = 1
      compute_environment = aws_batch_compute_environment.best_fit.arn
    }
  }
  dynamic "job_state_time_limit_action" {
    for_each = local.only_later
    content {
      action           = "CANCEL"
      state            = "RUNNABLE"
      reason           = "CAPACITY:INSUFFICIENT_INSTANCE_CAPACITY"
      max_time_seconds = 3600
    }
  }
}

data "aws_batch_compute_environment" "updatable" {
  name = aws_batch_compute_environment.updatable.name
}

data "aws_batch_scheduling_policy" "shares" {
  arn = aws_batch_scheduling_policy.shares.arn
}

data "aws_batch_job_queue" "fair" {
  name = aws_batch_job_queue.fair.name
}
