resource "aws_ecs_task_definition" "web" {
  family                   = "web"
  requires_compatibilities = ["FARGATE"]
  network_mode             = "awsvpc"
  cpu                      = 256
  memory                   = 512
  execution_role_arn       = local.role
  task_role_arn            = local.role
  tags                     = local.tags
  runtime_platform {
    operating_system_family = "LINUX"
    cpu_architecture        = "X86_64"
  }
  ephemeral_storage {
    size_in_gib = 21
  }
  container_definitions = jsonencode([{
    name         = "web"
    image        = "busybox"
    command      = ["sleep", "3600"]
    environment  = [{ name = "REVISION", value = tostring(var.revision) }, { name = "EMPTY", value = "" }]
    portMappings = [{ name = "http", containerPort = 8080, appProtocol = "http" }]
    healthCheck  = { command = ["CMD-SHELL", "true"], interval = 5 }
    logConfiguration = {
      logDriver = "awslogs"
      options = {
        awslogs-group         = aws_cloudwatch_log_group.tasks.name
        awslogs-region        = "us-east-1"
        awslogs-stream-prefix = "web"
      }
    }
  }])
}

# Only the tags of these two change, which takes no new revision.
resource "aws_ecs_task_definition" "worker" {
  family                = "worker"
  task_role_arn         = local.role
  container_definitions = jsonencode([{ name = "worker", image = "busybox", memory = 32, command = ["sleep", "3600"] }])
}

resource "aws_ecs_task_definition" "once" {
  family                = "once"
  track_latest          = true
  container_definitions = jsonencode([{ name = "once", image = "busybox", memory = 32, command = ["true"] }])
}

resource "aws_ecs_task_definition" "bridged" {
  family                   = "bridged"
  requires_compatibilities = ["EC2"]
  network_mode             = "bridge"
  ipc_mode                 = "task"
  pid_mode                 = "task"
  execution_role_arn       = local.role
  placement_constraints {
    type       = "memberOf"
    expression = "attribute:ecs.os-type == linux"
  }
  volume {
    name      = "host"
    host_path = "/tmp"
  }
  volume {
    name = "scratch"
  }
  volume {
    name = "cache"
    docker_volume_configuration {
      scope         = "shared"
      autoprovision = true
      driver        = "local"
      driver_opts   = { type = "tmpfs" }
      labels        = { team = "data" }
    }
  }
  volume {
    name = "bare-docker"
    docker_volume_configuration {
      scope = "task"
    }
  }
  volume {
    name = "shared"
    efs_volume_configuration {
      file_system_id          = "fs-1"
      transit_encryption      = "ENABLED"
      transit_encryption_port = 2999
      authorization_config {
        access_point_id = "fsap-1"
        iam             = "ENABLED"
      }
    }
  }
  container_definitions = jsonencode([
    {
      name                   = "main"
      image                  = "busybox:1.${35 + var.revision}"
      cpu                    = 128
      memory                 = 256
      memoryReservation      = 128
      entryPoint             = ["sh", "-c"]
      command                = ["echo \"é <&>\""]
      workingDirectory       = "/work"
      user                   = "1000:1000"
      hostname               = "main"
      links                  = ["init:init"]
      privileged             = false
      readonlyRootFilesystem = true
      interactive            = true
      pseudoTerminal         = true
      startTimeout           = 30
      stopTimeout            = 5
      versionConsistency     = "disabled"
      restartPolicy          = { enabled = true, ignoredExitCodes = [0], restartAttemptPeriod = 60 }
      dependsOn              = [{ containerName = "init", condition = "SUCCESS" }]
      portMappings = [
        { containerPort = 80 },
        { containerPort = 53, hostPort = 5353, protocol = "udp" },
        { containerPortRange = "9000-9010" },
      ]
      environment           = [{ name = "Z", value = "last" }, { name = "A", value = "first" }]
      environmentFiles      = [{ type = "s3", value = "arn:aws:s3:::settings/main.env" }]
      secrets               = [{ name = "TOKEN", valueFrom = local.secret }]
      repositoryCredentials = { credentialsParameter = "arn:aws:secretsmanager:us-east-1:000000000000:secret:registry" }
      mountPoints           = [{ sourceVolume = "scratch", containerPath = "/work" }]
      volumesFrom           = [{ sourceContainer = "init", readOnly = true }]
      dnsServers            = ["10.0.0.2"]
      dnsSearchDomains      = ["internal"]
      extraHosts            = [{ hostname = "database", ipAddress = "10.0.0.3" }]
      dockerLabels          = { team = "data" }
      dockerSecurityOptions = ["no-new-privileges"]
      ulimits               = [{ name = "nofile", softLimit = 1024, hardLimit = 2048 }]
      systemControls        = [{ namespace = "net.core.somaxconn", value = "1024" }]
      resourceRequirements  = [{ type = "GPU", value = "1" }]
      healthCheck           = { command = ["CMD", "true"], startPeriod = 10 }
      logConfiguration      = { logDriver = "awsfirelens", secretOptions = [{ name = "key", valueFrom = local.secret }] }
      linuxParameters = {
        initProcessEnabled = true
        sharedMemorySize   = 64
        capabilities       = { drop = ["ALL"] }
        tmpfs              = [{ containerPath = "/run", size = 16 }]
      }
    },
    { name = "init", image = "busybox", memory = 32, essential = false },
    { name = "router", image = "fluent-bit", memoryReservation = 32, user = "0", firelensConfiguration = { type = "fluentbit" } },
  ])
}

resource "aws_ecs_task_definition" "proxied" {
  family                 = "proxied"
  network_mode           = "awsvpc"
  cpu                    = 1024
  memory                 = 2048 * var.revision
  enable_fault_injection = true
  proxy_configuration {
    type           = "APPMESH"
    container_name = "proxy"
    properties     = { AppPorts = "8080", IgnoredUID = "1337", ProxyEgressPort = "15001", ProxyIngressPort = "15000" }
  }
  volume {
    name                = "disk"
    configure_at_launch = true
  }
  container_definitions = jsonencode([{
    name         = "proxy"
    image        = "envoy"
    portMappings = [{ containerPort = 8080, hostPort = 8080 }]
    mountPoints  = [{ sourceVolume = "disk", containerPath = "/disk" }]
  }])
}

resource "aws_ecs_task_definition" "on_host" {
  family                = "on-host"
  network_mode          = "host"
  container_definitions = jsonencode([{ name = "main", image = "busybox", memory = 32, portMappings = [{ containerPort = 8080 }] }])
}

data "aws_ecs_task_definition" "bridged" {
  task_definition = aws_ecs_task_definition.bridged.family
}

data "aws_ecs_container_definition" "web" {
  task_definition = aws_ecs_task_definition.web.arn
  container_name  = "web"
}

# It calls RunTask whenever it is read. The token makes that one task.
data "aws_ecs_task_execution" "once" {
  cluster         = aws_ecs_cluster.bare.arn
  task_definition = aws_ecs_task_definition.once.arn
  launch_type     = "EC2"
  desired_count   = 1
  client_token    = "revision-${var.revision}"
  overrides {
    container_overrides {
      name    = "once"
      command = ["echo", "once"]
    }
  }
}
