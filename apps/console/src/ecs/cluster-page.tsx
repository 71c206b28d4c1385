import type { Ecs } from "@slipway/aws-protocol";
import { ecs, missing } from "../data/api.ts";
import { lastSegment } from "../data/format.ts";
import { useLive } from "../data/live.ts";
import { linkTo } from "../data/place.ts";
import { Loaded, PageHeader, Panel } from "../ui/layout.tsx";
import { Status } from "../ui/status.tsx";
import { type Column, Pager, Table } from "../ui/table.tsx";
import { Meter } from "../ui/values.tsx";
import { TaskList } from "./task-list.tsx";

/** All that one DescribeServices takes. */
const SERVICES_PER_PAGE = 10;

const COLUMNS: Column<Ecs.Service>[] = [
  {
    title: "Service",
    kind: "name",
    cell: ({ clusterArn, serviceName = "" }) => (
      <a href={linkTo(["clusters", lastSegment(clusterArn), "services", serviceName])}>{serviceName}</a>
    ),
  },
  { title: "Status", cell: ({ status }) => <Status status={status} /> },
  {
    title: "Tasks",
    cell: (service) => <Meter used={service.runningCount ?? 0} limit={service.desiredCount} unit="running" />,
  },
  { title: "Definition", kind: "prose", cell: ({ taskDefinition }) => lastSegment(taskDefinition) },
  {
    title: "Deployment",
    cell: ({ deployments: [newest] = [] }) => newest?.rolloutState && <Status status={newest.rolloutState} />,
  },
];

async function loadCluster(name: string, page: string | undefined) {
  const { clusters: [cluster] = [] } = await ecs("DescribeClusters", { clusters: [name] });
  if (!cluster) throw missing(`There is no cluster ${name}`);
  const listing = { cluster: name, maxResults: SERVICES_PER_PAGE, nextToken: page };
  const { serviceArns: arns = [], nextToken } = cluster.activeServicesCount ? await ecs("ListServices", listing) : {};
  const { services = [] } = arns.length > 0 ? await ecs("DescribeServices", { cluster: name, services: arns }) : {};
  return { cluster, services, nextToken };
}

export function ClusterPage({ name, query }: { name: string; query: URLSearchParams }) {
  const page = query.get("services") ?? undefined;
  const live = useLive(page ?? "", () => loadCluster(name, page));
  return (
    <Loaded live={live}>
      {({ cluster, services, nextToken }) => (
        <>
          <PageHeader
            title={name}
            trail={[["Clusters", linkTo(["clusters"])]]}
            badge={<Status status={cluster.status} />}
          />
          {services.length > 0 && (
            <Panel title="Services">
              <Table columns={COLUMNS} rows={services} keyOf={({ serviceArn }) => serviceArn} />
              <Pager name="services" page={page} next={nextToken} />
            </Panel>
          )}
          <TaskList cluster={name} query={query} />
        </>
      )}
    </Loaded>
  );
}
