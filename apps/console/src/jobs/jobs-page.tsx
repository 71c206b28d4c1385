import { useEffect, useRef } from "preact/hooks";
import { slipway } from "../data/api.ts";
import { useLive } from "../data/live.ts";
import { linkHere, linkTo, type Query } from "../data/place.ts";
import { FirstJobCommand } from "../ui/commands.tsx";
import { Choices, Empty, Loaded, PageHeader } from "../ui/layout.tsx";
import { Pager } from "../ui/table.tsx";
import { JobTable, STATUS_GROUPS } from "./job-table.tsx";

const SEARCH_AFTER_MS = 200;
const QUEUES_EVERY_MS = 5_000;

const filterLink = (change: Query) => linkHere({ ...change, page: undefined });

export function JobsPage({ query }: { query: URLSearchParams }) {
  const { queue = "", status = "", search = "", page } = Object.fromEntries(query);
  const filters = { queue, status, search: search.trim(), page };
  const live = useLive(JSON.stringify(filters), () => slipway.jobs(filters));
  const choices = [{ title: "All", statuses: [] }, ...STATUS_GROUPS].map(({ title, statuses }) => ({
    label: title,
    href: filterLink({ status: statuses.join() }),
    isCurrent: status === statuses.join(),
  }));
  const isFiltered = Object.values(filters).some(Boolean);
  return (
    <>
      <PageHeader title="Jobs" />
      <section class="panel" aria-label="Jobs">
        <header class="filters">
          <SearchField search={search} />
          <QueueField queue={queue} />
          <Choices name="Status" choices={choices} />
        </header>
        <Loaded live={live}>
          {({ items, next }) => (
            <>
              <JobTable jobs={items} empty={<NoJobs isFiltered={isFiltered} hasMore={next !== undefined} />} />
              <Pager page={page} next={next} />
            </>
          )}
        </Loaded>
      </section>
    </>
  );
}

function SearchField({ search }: { search: string }) {
  const input = useRef<HTMLInputElement>(null);
  const timer = useRef<number | undefined>(undefined);
  // The address lags behind the typing, so it sets the field only when no typing is pending.
  useEffect(() => {
    if (input.current && timer.current === undefined) input.current.value = search;
  }, [search]);
  useEffect(() => () => clearTimeout(timer.current), []);
  function onInput() {
    clearTimeout(timer.current);
    timer.current = window.setTimeout(() => {
      timer.current = undefined;
      location.replace(filterLink({ search: input.current?.value }));
    }, SEARCH_AFTER_MS);
  }
  const label = "Search by name or id";
  return <input ref={input} type="search" aria-label={label} placeholder={label} maxLength={128} onInput={onInput} />;
}

function QueueField({ queue }: { queue: string }) {
  const { data } = useLive("", slipway.capacity, { everyMs: QUEUES_EVERY_MS });
  const names = new Set(["", ...(data?.queues.map(({ name }) => name) ?? []), queue]);
  return (
    <select
      aria-label="Queue"
      value={queue}
      onChange={({ currentTarget }) => location.assign(filterLink({ queue: currentTarget.value }))}
    >
      {[...names].map((name) => (
        <option key={name} value={name}>
          {name || "All queues"}
        </option>
      ))}
    </select>
  );
}

function NoJobs({ isFiltered, hasMore }: { isFiltered: boolean; hasMore: boolean }) {
  if (hasMore) return <Empty title="No match so far">The next page searches older jobs.</Empty>;
  return isFiltered ? (
    <Empty title="No job matches">
      <a href={linkTo(["jobs"])}>Clear the filters</a>
    </Empty>
  ) : (
    <Empty title="No jobs in this account and region" offersScopes command={<FirstJobCommand />}>
      A job appears here as soon as it is submitted.
    </Empty>
  );
}
