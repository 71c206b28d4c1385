import type { Ecs } from "@slipway/aws-protocol";
import { ecs, missing } from "../data/api.ts";
import { fromSeconds, lastSegment, wordsOf } from "../data/format.ts";
import { useLive } from "../data/live.ts";
import { linkTo } from "../data/place.ts";
import { Action } from "../ui/dialog.tsx";
import { Empty, Facts, Loaded, PageHeader, Panel } from "../ui/layout.tsx";
import { Status } from "../ui/status.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Count, Meter, Time } from "../ui/values.tsx";
import { TaskList } from "./task-list.tsx";

const DEPLOYMENT_COLUMNS: Column<Ecs.Deployment>[] = [
  { title: "Definition", kind: "name", cell: ({ taskDefinition }) => lastSegment(taskDefinition) },
  {
    title: "Rollout",
    cell: ({ rolloutState, rolloutStateReason }) => (
      <span title={rolloutStateReason}>
        <Status status={rolloutState} />
      </span>
    ),
  },
  { title: "Role", kind: "prose", cell: ({ status = "" }) => wordsOf(status) },
  {
    title: "Tasks",
    cell: ({ runningCount = 0, desiredCount = 0 }) =>
      runningCount > desiredCount ? (
        `${runningCount} running, ${desiredCount} wanted`
      ) : (
        <Meter used={runningCount} limit={desiredCount} unit="running" />
      ),
  },
  { title: "Failed", kind: "number", cell: ({ failedTasks }) => <Count count={failedTasks} /> },
  { title: "Created", kind: "number", cell: ({ createdAt }) => <Time ms={fromSeconds(createdAt)} /> },
];

async function loadService(cluster: string, name: string): Promise<Ecs.Service> {
  const { services: [service] = [] } = await ecs("DescribeServices", { cluster, services: [name] });
  if (!service) throw missing(`There is no service ${name} in the cluster ${cluster}`);
  return service;
}

export function ServicePage({ cluster, name, query }: { cluster: string; name: string; query: URLSearchParams }) {
  const live = useLive("", () => loadService(cluster, name));
  const trail: [string, string][] = [
    ["Clusters", linkTo(["clusters"])],
    [cluster, linkTo(["clusters", cluster])],
  ];
  return (
    <Loaded live={live}>
      {(service) => (
        <>
          <PageHeader title={name} trail={trail} badge={<Status status={service.status} />}>
            {service.status === "ACTIVE" && <Scale service={service} />}
          </PageHeader>
          <div class="columns">
            <div>
              <Panel title="Deployments">
                <Table
                  columns={DEPLOYMENT_COLUMNS}
                  rows={service.deployments ?? []}
                  keyOf={({ id }) => id}
                  empty={<Empty title="No deployments" />}
                />
              </Panel>
              <TaskList cluster={cluster} service={name} query={query} />
            </div>
            <div>
              <Panel title="Details">
                <ServiceFacts service={service} />
              </Panel>
              <Events events={service.events ?? []} />
            </div>
          </div>
        </>
      )}
    </Loaded>
  );
}

function Scale({ service: { clusterArn, serviceName = "", desiredCount } }: { service: Ecs.Service }) {
  const run = (field: (name: string) => string) =>
    ecs("UpdateService", { cluster: clusterArn, service: serviceName, desiredCount: Number(field("count")) });
  return (
    <Action label="Scale" title={`Scale ${serviceName}`} confirm="Scale the service" run={run}>
      <label>
        Desired tasks
        <input name="count" type="number" min={0} defaultValue={String(desiredCount)} required />
      </label>
    </Action>
  );
}

function ServiceFacts({ service }: { service: Ecs.Service }) {
  const {
    minimumHealthyPercent,
    maximumPercent,
    deploymentCircuitBreaker: breaker,
  } = service.deploymentConfiguration ?? {};
  return (
    <Facts
      facts={[
        ["Tasks", `${service.desiredCount} desired, ${service.runningCount} running, ${service.pendingCount} pending`],
        ["Definition", lastSegment(service.taskDefinition)],
        ["Launch type", service.launchType],
        ["Rollout", service.deployments?.[0]?.rolloutStateReason],
        ["Bounds", maximumPercent && `${minimumHealthyPercent}% to ${maximumPercent}% during a deployment`],
        ["Breaker", breaker?.enable && (breaker.rollback ? "On, with rollback" : "On")],
        ["Created", <Time key="created" ms={fromSeconds(service.createdAt)} />],
      ]}
    />
  );
}

function Events({ events }: { events: Ecs.ServiceEvent[] }) {
  if (events.length === 0) return null;
  return (
    <Panel title="Events">
      <ol class="events">
        {events.map(({ id, createdAt, message }) => (
          <li key={id}>
            <Time ms={fromSeconds(createdAt)} />
            <span>{message}</span>
          </li>
        ))}
      </ol>
    </Panel>
  );
}
