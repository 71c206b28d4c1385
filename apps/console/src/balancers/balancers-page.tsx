import type { ListenerRow } from "@slipway/console-api";
import { slipway } from "../data/api.ts";
import { useLive } from "../data/live.ts";
import { Empty, Loaded, PageHeader } from "../ui/layout.tsx";
import { type Column, Table } from "../ui/table.tsx";

function Address({ url, problem }: ListenerRow) {
  if (problem) return <>{problem}</>;
  return url.startsWith("http") ? (
    <a href={url} target="_blank" rel="noreferrer">
      {url}
    </a>
  ) : (
    <span>{url}</span>
  );
}

const COLUMNS: Column<ListenerRow>[] = [
  { title: "Load balancer", kind: "name", cell: ({ loadBalancerName }) => loadBalancerName },
  { title: "Listener", cell: ({ protocol, port }) => `${protocol}:${port}` },
  { title: "Address", kind: "prose", cell: (row) => <Address {...row} /> },
];

export function BalancersPage() {
  const live = useLive("", slipway.listeners);
  const empty = (
    <Empty title="No listeners in this account and region">
      Each listener of a load balancer gets an address on this machine.
    </Empty>
  );
  return (
    <>
      <PageHeader title="Load balancers" />
      <section class="panel" aria-label="Listeners">
        <Loaded live={live}>
          {({ listeners }) => (
            <Table columns={COLUMNS} rows={listeners} keyOf={({ listenerArn }) => listenerArn} empty={empty} />
          )}
        </Loaded>
      </section>
    </>
  );
}
