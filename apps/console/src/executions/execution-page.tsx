import type { ExecutionView, StartedWork } from "@slipway/console-api";
import { useMemo } from "preact/hooks";
import { slipway } from "../data/api.ts";
import { wordsOf } from "../data/format.ts";
import { useLive } from "../data/live.ts";
import { linkTo } from "../data/place.ts";
import { layOutLabelled } from "../jobs/graph-layout.ts";
import { Drawing } from "../ui/drawing.tsx";
import { Facts, Loaded, PageHeader, Panel } from "../ui/layout.tsx";
import { Status } from "../ui/status.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Time, timeBetween } from "../ui/values.tsx";

const MOST_STATES_DRAWN = 200;
const MOST_WORK_LISTED = 200;
const KINDS = { job: "Job", task: "Task", execution: "Execution", mapRun: "Map run" };

const linkOf = ({ kind, id }: StartedWork) =>
  kind === "mapRun" ? linkTo(["executions"], { mapRun: id }) : linkTo([`${kind}s`, id]);

const COLUMNS: Column<StartedWork>[] = [
  { title: "State", kind: "name", cell: (work) => <a href={linkOf(work)}>{work.state}</a> },
  { title: "Started", kind: "prose", cell: ({ kind, id }) => `${KINDS[kind]} ${id}` },
  { title: "At", cell: ({ atMs }) => <Time ms={atMs} /> },
];

export function ExecutionPage({ arn }: { arn: string }) {
  const live = useLive(arn, () => slipway.execution(arn), { isFinal: ({ status }) => status === "SUCCEEDED" });
  return <Loaded live={live}>{(execution) => <Execution execution={execution} />}</Loaded>;
}

function Execution({ execution }: { execution: ExecutionView }) {
  const { name, status, sentence, machine, startedAtMs, stoppedAtMs, input, output, cause, graph, work, isCut } =
    execution;
  return (
    <>
      <PageHeader
        title={name}
        trail={[["Executions", linkTo(["executions"])]]}
        badge={<Status status={status} />}
        lead={sentence}
      />
      {graph.nodes.length <= MOST_STATES_DRAWN && (
        <Panel title="States" tools={isCut && "From the end of its history"}>
          <States graph={graph} work={work} />
        </Panel>
      )}
      {work.length > 0 && (
        <Panel title="Jobs and tasks" tools={work.length > MOST_WORK_LISTED && `The last ${MOST_WORK_LISTED}`}>
          <Table columns={COLUMNS} rows={work.slice(-MOST_WORK_LISTED)} keyOf={({ id, atMs }) => `${id} ${atMs}`} />
        </Panel>
      )}
      <Panel title="Details">
        <Facts
          facts={[
            ["State machine", machine],
            ["Started", <Time key="started" ms={startedAtMs} />],
            ["Duration", timeBetween(startedAtMs, stoppedAtMs)],
            ["Input", <pre key="input">{input}</pre>],
            ["Output", output && <pre>{output}</pre>],
            ["Cause", cause && <pre>{cause}</pre>],
          ]}
        />
      </Panel>
    </>
  );
}

/** A state links to the last job or task that it started, whose page has the logs. */
function States({ graph, work }: Pick<ExecutionView, "graph" | "work">) {
  const ids = graph.nodes.map(({ name }) => name);
  const layout = useMemo(() => layOutLabelled(ids, graph.edges), [JSON.stringify([ids, graph.edges])]);
  const nodes = graph.nodes.map(({ name, type, status }) => {
    const last = work.findLast(({ state }) => state === name);
    return { id: name, name, status, title: name, detail: `${type} · ${wordsOf(status)}`, href: last && linkOf(last) };
  });
  const current = graph.nodes.findLast(({ status }) => status === "RUNNING" || status === "FAILED");
  return <Drawing layout={layout} nodes={nodes} currentId={current?.name} />;
}
