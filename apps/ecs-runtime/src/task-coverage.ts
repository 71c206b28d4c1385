import type { CoverageNotes } from "@slipway/aws-protocol";

const BY_RUN_TASK = "RunTask answers with an error.";
const AT_START = "The task fails to start, with the reason.";

export const taskNotes: CoverageNotes = {
  title: "Tasks",
  paragraphs: ["A request may be 1 MiB; within that, a task definition may be 64 KiB."],
  works: {
    "Several containers, `essential`, `dependsOn`": "With the conditions `START`, `COMPLETE` and `SUCCESS`.",
    "`startTimeout`, `stopTimeout`": "",
    "Memory limits, ports, volumes, `linuxParameters`": "",
    "The `awslogs` driver": "",
  },
  storedOnly: {
    "`healthCheck`": "`healthStatus` is always `UNKNOWN`.",
    "`restartPolicy`, `repositoryCredentials`": "",
    "`interactive`, `pseudoTerminal`, `credentialSpecs`, `versionConsistency`": "",
    "FireLens, other log drivers, the multi-line options of `awslogs`": "",
    "A `pidMode` or `ipcMode` other than `host`": "",
    "Roles, subnets, security groups": "",
    "`ephemeralStorage`, `runtimePlatform`, `proxyConfiguration`": "",
    "Placement constraints and strategies": "",
  },
  refused: {
    "`enableExecuteCommand`": BY_RUN_TASK,
    "`volumeConfigurations`, Windows": BY_RUN_TASK,
    "Launch types other than EC2 and Fargate": BY_RUN_TASK,
    "Capacity providers other than `FARGATE` and `FARGATE_SPOT`": BY_RUN_TASK,
    "`secrets`, `environmentFiles`": AT_START,
    "`links`, `volumesFrom`, a `HEALTHY` dependency, port ranges": AT_START,
    "Volume drivers, and EFS, FSx and S3 volumes": AT_START,
  },
  differences: [
    "An `awsvpc` task has no attachment or address, and its containers do not share `localhost`.",
    "A task's own `memory` limits each container that has no limit, not their sum. CPU is a weight, never a cap.",
    "A start failure's full text is in `stoppedReason` on EC2 too.",
    "A client token lasts as long as its tasks are kept.",
  ],
};
