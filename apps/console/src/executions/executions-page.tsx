import type { ExecutionRow } from "@slipway/console-api";
import { slipway } from "../data/api.ts";
import { useLive } from "../data/live.ts";
import { linkTo } from "../data/place.ts";
import { Empty, Loaded, PageHeader } from "../ui/layout.tsx";
import { Status } from "../ui/status.tsx";
import { type Column, Pager, Table } from "../ui/table.tsx";
import { Time, timeBetween } from "../ui/values.tsx";

const COLUMNS: Column<ExecutionRow>[] = [
  { title: "Execution", kind: "name", cell: ({ arn, name }) => <a href={linkTo(["executions", arn])}>{name}</a> },
  { title: "Status", cell: ({ status }) => <Status status={status} /> },
  { title: "State machine", kind: "prose", cell: ({ machine }) => machine },
  { title: "Started", cell: ({ startedAtMs }) => <Time ms={startedAtMs} /> },
  { title: "Duration", kind: "number", cell: ({ startedAtMs, stoppedAtMs }) => timeBetween(startedAtMs, stoppedAtMs) },
];

export function ExecutionsPage({ query }: { query: URLSearchParams }) {
  const [page, mapRun] = [query.get("page") ?? undefined, query.get("mapRun") ?? undefined];
  const live = useLive(String(query), () => slipway.executions({ page, mapRun }));
  const title = mapRun ? "Executions of a map run" : "Executions";
  const empty = <Empty title="No executions">An execution appears here as soon as it is started.</Empty>;
  return (
    <>
      <PageHeader title={title} />
      <section class="panel" aria-label={title}>
        <Loaded live={live}>
          {({ items, next }) => (
            <>
              <Table columns={COLUMNS} rows={items} keyOf={({ arn }) => arn} empty={empty} />
              <Pager page={page} next={next} />
            </>
          )}
        </Loaded>
      </section>
    </>
  );
}
