apiVersion: v2
name: slipway
description: AWS Batch and Amazon ECS, running their jobs and tasks as pods in the release's namespace
version: 0.1.0
kubeVersion: ">=1.30.0-0"
