locals {
  target_group = aws_lb_listener.https.default_action[0].target_group_arn
}

resource "aws_ecs_service" "web" {
  name                               = "web"
  cluster                            = aws_ecs_cluster.main.arn
  task_definition                    = aws_ecs_task_definition.web.arn
  desired_count                      = var.revision
  launch_type                        = "FARGATE"
  platform_version                   = local.first ? "LATEST" : "1.4.0"
  deployment_minimum_healthy_percent = local.first ? 100 : 50
  deployment_maximum_percent         = local.first ? 200 : 150
  health_check_grace_period_seconds  = 10 * var.revision
  availability_zone_rebalancing      = local.first ? "ENABLED" : "DISABLED"
  enable_ecs_managed_tags            = local.first
  enable_execute_command             = !local.first
  propagate_tags                     = local.first ? "SERVICE" : "TASK_DEFINITION"
  wait_for_steady_state              = true
  tags                               = local.tags
  network_configuration {
    subnets          = local.subnets
    security_groups  = local.groups
    assign_public_ip = local.first
  }
  deployment_circuit_breaker {
    enable   = true
    rollback = local.first
  }
  alarms {
    alarm_names = ["errors-${var.revision}"]
    enable      = true
    rollback    = true
  }
  service_connect_configuration {
    enabled   = true
    namespace = local.namespace
    log_configuration {
      log_driver = "awslogs"
      options    = { awslogs-group = aws_cloudwatch_log_group.tasks.name }
    }
    service {
      port_name      = "http"
      discovery_name = "web"
      client_alias {
        dns_name = "web.internal"
        port     = 79 + var.revision
      }
      timeout {
        idle_timeout_seconds = 60
      }
    }
  }
}

# Revision 2 takes away every block that can be taken away.
resource "aws_ecs_service" "shedding" {
  name                  = "shedding"
  cluster               = aws_ecs_cluster.main.arn
  task_definition       = aws_ecs_task_definition.web.arn
  desired_count         = 0
  force_new_deployment  = true
  wait_for_steady_state = true
  depends_on            = [aws_ecs_cluster_capacity_providers.main]
  network_configuration {
    subnets = ["subnet-1"]
  }
  capacity_provider_strategy {
    capacity_provider = local.first ? "FARGATE_SPOT" : "FARGATE"
    weight            = 1
  }
  dynamic "deployment_circuit_breaker" {
    for_each = local.only_first
    content {
      enable   = true
      rollback = true
    }
  }
  dynamic "load_balancer" {
    for_each = local.only_first
    content {
      target_group_arn = local.target_group
      container_name   = "web"
      container_port   = 8080
    }
  }
  dynamic "service_registries" {
    for_each = local.only_first
    content {
      registry_arn = aws_service_discovery_service.web.arn
      port         = 8080
    }
  }
  dynamic "service_connect_configuration" {
    for_each = local.only_first
    content {
      enabled = true
      service {
        port_name = "http"
        client_alias {
          port = 80
        }
      }
    }
  }
  dynamic "vpc_lattice_configurations" {
    for_each = local.only_first
    content {
      port_name        = "http"
      role_arn         = local.role
      target_group_arn = "arn:aws:vpc-lattice:us-east-1:000000000000:targetgroup/tg-1"
    }
  }
}

resource "aws_ecs_service" "gradual" {
  name            = "gradual"
  cluster         = aws_ecs_cluster.bare.arn
  task_definition = aws_ecs_task_definition.web.arn
  launch_type     = "FARGATE"
  network_configuration {
    subnets = ["subnet-1"]
  }
  deployment_configuration {
    strategy             = "CANARY"
    bake_time_in_minutes = var.revision
    canary_configuration {
      canary_percent              = 12.5 * var.revision
      canary_bake_time_in_minutes = 1
    }
    lifecycle_hook {
      hook_target_arn  = "arn:aws:lambda:us-east-1:000000000000:function:check"
      role_arn         = local.role
      lifecycle_stages = ["POST_SCALE_UP"]
      hook_details     = jsonencode({ revision = var.revision })
    }
  }
  load_balancer {
    target_group_arn = local.target_group
    container_name   = "web"
    container_port   = 8080
    advanced_configuration {
      alternate_target_group_arn = aws_lb_target_group.alternate.arn
      production_listener_rule   = aws_lb_listener_rule.gradual.arn
      role_arn                   = local.role
    }
  }
}

# Its update starts no deployment, so the provider waits on the counts instead.
resource "aws_ecs_service" "workers" {
  name                  = "workers"
  cluster               = aws_ecs_cluster.main.arn
  task_definition       = "${aws_ecs_task_definition.worker.family}:${aws_ecs_task_definition.worker.revision}"
  desired_count         = 3 - var.revision
  wait_for_steady_state = true
  depends_on            = [aws_ecs_cluster_capacity_providers.main]
  capacity_provider_strategy {
    capacity_provider = aws_ecs_capacity_provider.scaled.name
    base              = 1
    weight            = 1
  }
  ordered_placement_strategy {
    type  = local.first ? "binpack" : "spread"
    field = local.first ? "memory" : "instanceId"
  }
  dynamic "placement_constraints" {
    for_each = local.only_first
    content {
      type       = "memberOf"
      expression = "attribute:ecs.os-type == linux"
    }
  }
}

resource "aws_ecs_service" "daemon" {
  name                   = "daemon"
  cluster                = aws_ecs_cluster.bare.arn
  task_definition        = aws_ecs_task_definition.worker.arn
  scheduling_strategy    = "DAEMON"
  enable_execute_command = !local.first
  wait_for_steady_state  = true
}

resource "aws_ecs_service" "external" {
  name          = "external"
  cluster       = aws_ecs_cluster.bare.arn
  desired_count = 2
  force_delete  = true
  deployment_controller {
    type = "EXTERNAL"
  }
}

resource "aws_ecs_task_set" "blue" {
  cluster           = aws_ecs_cluster.bare.arn
  service           = aws_ecs_service.external.arn
  task_definition   = aws_ecs_task_definition.worker.arn
  external_id       = "blue"
  launch_type       = "EC2"
  wait_until_stable = true
  force_delete      = true
  tags              = local.tags
  scale {
    value = 50 * var.revision
  }
}

data "aws_ecs_service" "web" {
  cluster_arn  = aws_ecs_cluster.main.arn
  service_name = aws_ecs_service.web.name
}

resource "aws_service_discovery_http_namespace" "web" {
  name = "web"
}

resource "aws_service_discovery_service" "web" {
  name         = "web"
  namespace_id = aws_service_discovery_http_namespace.web.id
}
