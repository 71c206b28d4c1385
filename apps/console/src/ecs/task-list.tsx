import type { Ecs } from "@slipway/aws-protocol";
import type { TaskRow } from "@slipway/console-api";
import { slipway } from "../data/api.ts";
import { fromSeconds, lastSegment, shortId, wordsOf } from "../data/format.ts";
import { useLive } from "../data/live.ts";
import { linkHere, linkTo } from "../data/place.ts";
import { Choices, Empty, Loaded, Panel } from "../ui/layout.tsx";
import { Status } from "../ui/status.tsx";
import { type Column, Pager, Table } from "../ui/table.tsx";
import { Time, timeBetween } from "../ui/values.tsx";

export const statusOfTask = ({ lastStatus, desiredStatus }: Ecs.Task) =>
  desiredStatus === "STOPPED" && lastStatus !== "STOPPED" ? "STOPPING" : lastStatus;

export const healthOf = ({ healthStatus }: Pick<Ecs.Task, "healthStatus">) =>
  healthStatus && healthStatus !== "UNKNOWN" ? wordsOf(healthStatus) : undefined;

function detailOf(task: TaskRow) {
  const exitCode = task.containers?.find(
    ({ name = "", exitCode }) => exitCode && task.essential.includes(name),
  )?.exitCode;
  const text = [exitCode && `Exit code ${exitCode}`, task.stoppedReason ?? healthOf(task)].filter(Boolean).join(" · ");
  return <span title={text}>{text}</span>;
}

const COLUMNS: Column<TaskRow>[] = [
  {
    title: "Task",
    kind: "name",
    cell: ({ id }) => (
      <a href={linkTo(["tasks", id])}>
        <code>{shortId(id)}</code>
      </a>
    ),
  },
  { title: "Status", cell: (task) => <Status status={statusOfTask(task)} /> },
  { title: "Definition", cell: ({ taskDefinitionArn }) => lastSegment(taskDefinitionArn) },
  { title: "Detail", kind: "prose", cell: detailOf },
  {
    title: "Ran for",
    kind: "number",
    cell: (task) => timeBetween(fromSeconds(task.startedAt), fromSeconds(task.stoppedAt)),
  },
  { title: "Created", kind: "number", cell: ({ createdAt }) => <Time ms={fromSeconds(createdAt)} /> },
];

/** A cluster's tasks, or those of one of its services. */
export function TaskList({ cluster, service, query }: { cluster: string; service?: string; query: URLSearchParams }) {
  const isStopped = query.get("tasks") === "stopped";
  const filters = { service, desired: isStopped ? "STOPPED" : "RUNNING", page: query.get("page") ?? undefined };
  const live = useLive(JSON.stringify(filters), () => slipway.tasksIn(cluster, filters));
  const choices = [
    { label: "Current", href: linkHere({ tasks: undefined, page: undefined }), isCurrent: !isStopped },
    { label: "Stopped", href: linkHere({ tasks: "stopped", page: undefined }), isCurrent: isStopped },
  ];
  const empty = <Empty title={isStopped ? "No stopped tasks" : "No tasks are running or starting"} />;
  return (
    <Panel title="Tasks" tools={<Choices name="Which tasks" choices={choices} />}>
      <Loaded live={live}>
        {({ items, next }) => (
          <>
            <Table columns={COLUMNS} rows={items} keyOf={({ id }) => id} empty={empty} />
            <Pager page={filters.page} next={next} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}
