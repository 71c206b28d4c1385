packages:
  - apps/*
  - packages/*
  - e2e
  - examples/web-service

engineStrict: true

catalog:
  "@aws-sdk/client-batch": 3.1188.0
  "@aws-sdk/client-cloudwatch-logs": 3.1184.0
  "@aws-sdk/client-ecs": 3.1184.0
  "@aws-sdk/client-elastic-load-balancing-v2": 3.1149.0
  "@aws-sdk/client-s3": 3.1194.0
  "@types/ws": 8.18.2
  commander: 14.0.3
  fastify: 5.12.10
  ioredis: 6.2.0
  re2js: 2.10.0
  ws: 8.23.4
  zod: 4.6.7

overrides:
  # Later versions depend on a cookie package that needs Node 22.
  light-my-request: 6.6.0

ignoredBuiltDependencies: [cpu-features, esbuild, msgpackr-extract, protobufjs, ssh2]
