"""Runs a shell script as a Batch job or as an ECS task. See docs/workflow-engines.md."""

import os
from pathlib import Path

import luigi
from luigi.contrib import batch, ecs

if ecs.client.meta.endpoint_url != os.environ.get("AWS_ENDPOINT_URL"):
    raise SystemExit("This would call AWS. Set AWS_ENDPOINT_URL, and use boto3 1.28 or newer.")


class OnBatch(batch.BatchTask):
    script = luigi.Parameter()
    job_definition = "script"
    poll_time = 1

    @property
    def parameters(self):
        return {"script": self.script}

    def run(self):
        batch.BatchClient().register_job_definition(Path(__file__).with_name("job-definition.json"))
        super().run()


class OnEcs(ecs.ECSTask):
    script = luigi.Parameter()
    task_def = {
        "family": "script",
        "containerDefinitions": [{"name": "main", "image": "busybox", "memory": 64}],
    }

    @property
    def command(self):
        return [{"name": "main", "command": ["sh", "-c", self.script]}]

    def run(self):
        # ECSTask only waits for the task to stop, however it ends.
        super().run()
        [task] = ecs.client.describe_tasks(cluster=self.cluster, tasks=self.ecs_task_ids)["tasks"]
        exit_code = task["containers"][0].get("exitCode")
        if exit_code != 0:
            raise RuntimeError(f"{task['stoppedReason']}, with exit code {exit_code}")
