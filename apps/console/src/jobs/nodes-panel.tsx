import type { Batch } from "@slipway/aws-protocol";
import { batch } from "../data/api.ts";
import { useLive } from "../data/live.ts";
import { linkTo } from "../data/place.ts";
import { Empty, Loaded, Panel } from "../ui/layout.tsx";
import { Status } from "../ui/status.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { timeBetween } from "../ui/values.tsx";

/** All that one DescribeJobs takes. */
const MOST_NODES = 100;

const COLUMNS: Column<Batch.JobDetail>[] = [
  {
    title: "Node",
    kind: "name",
    cell: ({ jobId, nodeDetails }) => (
      <a href={linkTo(["jobs", jobId])}>
        Node {nodeDetails?.nodeIndex}
        {nodeDetails?.isMainNode && " (main)"}
      </a>
    ),
  },
  { title: "Status", cell: ({ status }) => <Status status={status} /> },
  { title: "Exit code", kind: "number", cell: ({ container }) => container?.exitCode },
  { title: "Reason", kind: "prose", cell: ({ statusReason }) => statusReason },
  { title: "Ran for", kind: "number", cell: ({ startedAt, stoppedAt }) => timeBetween(startedAt, stoppedAt) },
];

export function NodesPanel({ id, count }: { id: string; count: number }) {
  const jobs = Array.from({ length: Math.min(count, MOST_NODES) }, (_, index) => `${id}#${index}`);
  const live = useLive(id, () => batch("DescribeJobs", { jobs }));
  return (
    <Panel title="Nodes" tools={count > MOST_NODES && `The first ${MOST_NODES} of ${count}`}>
      <Loaded live={live}>
        {({ jobs = [] }) => (
          <Table
            columns={COLUMNS}
            rows={jobs}
            keyOf={({ jobId }) => jobId}
            empty={<Empty title="No node has started" />}
          />
        )}
      </Loaded>
    </Panel>
  );
}
