import type { Batch } from "@slipway/aws-protocol";
import { podLogSources, type TaskRow } from "@slipway/console-api";
import { batch, missing, slipway, type Why } from "../data/api.ts";
import { lastSegment, shortId } from "../data/format.ts";
import { useLive } from "../data/live.ts";
import { linkHere, linkTo } from "../data/place.ts";
import { LogsPanel } from "../logs/logs-panel.tsx";
import { Choices, Loaded, PageHeader, Panel } from "../ui/layout.tsx";
import { Status } from "../ui/status.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Timeline } from "../ui/timeline.tsx";
import { timeBetween } from "../ui/values.tsx";
import { ArrayPanel } from "./array-panel.tsx";
import { type Attempt, attemptsOf, isFinished, momentsOf } from "./attempts.ts";
import { Explanation } from "./explanation.tsx";
import { GraphPanel } from "./graph-panel.tsx";
import { JobActions } from "./job-actions.tsx";
import { JobFacts } from "./job-facts.tsx";
import { NodesPanel } from "./nodes-panel.tsx";

interface JobView {
  job: Batch.JobDetail;
  why: Why;
  tasks: TaskRow[];
}

async function loadJob(id: string): Promise<JobView> {
  const { jobs: [job] = [] } = await batch("DescribeJobs", { jobs: [id] });
  if (!job) throw missing(`There is no job ${id}`);
  const [why, tasks] = await Promise.all([
    slipway.why(job.jobId),
    slipway.tasks(attemptsOf(job).flatMap(({ taskId }) => taskId || [])),
  ]);
  return { job, why, tasks };
}

export function JobPage({ id, query }: { id: string; query: URLSearchParams }) {
  const live = useLive(id, () => loadJob(id), { isFinal: ({ job }) => isFinished(job) });
  return <Loaded live={live}>{(view) => <Job {...view} chosenAttempt={Number(query.get("attempt"))} />}</Loaded>;
}

const ATTEMPT_COLUMNS: Column<Attempt>[] = [
  { title: "Attempt", cell: ({ number }) => number },
  { title: "Status", cell: ({ status }) => <Status status={status} /> },
  { title: "Exit code", kind: "number", cell: ({ exitCode }) => exitCode },
  { title: "Reason", kind: "prose", cell: ({ reason }) => <span title={reason}>{reason}</span> },
  { title: "Ran for", kind: "number", cell: ({ startedAt, stoppedAt }) => timeBetween(startedAt, stoppedAt) },
  {
    title: "Task",
    cell: ({ taskId }) =>
      taskId && (
        <a href={linkTo(["tasks", taskId])}>
          <code>{shortId(taskId)}</code>
        </a>
      ),
  },
];

function Job({ job, why, tasks, chosenAttempt }: JobView & { chosenAttempt: number }) {
  const [, parentId, separator, index] = /^(.+)([:#])(\d+)$/.exec(job.jobId) ?? [];
  const queue = lastSegment(job.jobQueue);
  const trail: [string, string][] = [
    ["Jobs", linkTo(["jobs"])],
    [queue, linkTo(["jobs"], { queue })],
  ];
  if (parentId) trail.push([job.jobName, linkTo(["jobs", parentId])]);
  const title = parentId ? `${job.jobName}, ${separator === ":" ? "child" : "node"} ${index}` : job.jobName;
  const attempts = attemptsOf(job);
  const numNodes = parentId ? undefined : job.nodeProperties?.numNodes;
  return (
    <>
      <PageHeader title={title} trail={trail} badge={<Status status={job.status} />}>
        <JobActions job={job} isPart={parentId !== undefined} />
      </PageHeader>
      <Explanation job={job} {...why} />
      <div class="columns">
        <div>
          <GraphPanel id={parentId ?? job.jobId} />
          {job.arrayProperties?.size ? (
            <ArrayPanel id={job.jobId} />
          ) : numNodes ? (
            <NodesPanel id={job.jobId} count={numNodes} />
          ) : (
            <AttemptLogs job={job} tasks={tasks} chosen={attempts[chosenAttempt - 1] ?? attempts.at(-1)} />
          )}
          {attempts.length > 0 && (
            <Panel title="Attempts">
              <Table columns={ATTEMPT_COLUMNS} rows={attempts} keyOf={({ number }) => number} />
            </Panel>
          )}
        </div>
        <div>
          <Panel title="Timeline">
            <Timeline moments={momentsOf(job, tasks)} isOver={isFinished(job)} />
          </Panel>
          <Panel title="Details">
            <JobFacts job={job} />
          </Panel>
        </div>
      </div>
    </>
  );
}

function AttemptLogs({ job, tasks, chosen }: Omit<JobView, "why"> & { chosen: Attempt | undefined }) {
  const choices = attemptsOf(job).map(({ number }) => ({
    label: `Attempt ${number}`,
    href: linkHere({ attempt: number }),
    isCurrent: number === chosen?.number,
  }));
  const absence = chosen?.stoppedAt
    ? "This attempt's task is no longer kept"
    : isFinished(job)
      ? "It never ran"
      : undefined;
  const pod =
    chosen?.podName && chosen.startedAt
      ? { logs: podLogSources(job, chosen.podName), lastStatus: chosen.stoppedAt ? "STOPPED" : "RUNNING" }
      : undefined;
  return (
    <LogsPanel
      task={pod ?? tasks.find(({ id }) => id === chosen?.taskId)}
      absence={absence}
      tools={choices.length > 1 && <Choices name="Attempt" choices={choices} />}
    />
  );
}
