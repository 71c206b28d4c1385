import { useErrorBoundary, useLayoutEffect, useRef } from "preact/hooks";
import { BalancersPage } from "../balancers/balancers-page.tsx";
import { slipway } from "../data/api.ts";
import { useLive } from "../data/live.ts";
import { DEFAULT_SCOPE, isValidScope, linkTo, type Place, usePlace } from "../data/place.ts";
import { ClusterPage } from "../ecs/cluster-page.tsx";
import { ClustersPage } from "../ecs/clusters-page.tsx";
import { ServicePage } from "../ecs/service-page.tsx";
import { TaskPage } from "../ecs/task-page.tsx";
import { ExecutionPage } from "../executions/execution-page.tsx";
import { ExecutionsPage } from "../executions/executions-page.tsx";
import { JobPage } from "../jobs/job-page.tsx";
import { JobsPage } from "../jobs/jobs-page.tsx";
import { QueuesPage } from "../queues/queues-page.tsx";
import { RepairsPage } from "../repairs/repairs-page.tsx";
import { Empty } from "../ui/layout.tsx";
import { HealthBanner, RuntimeName } from "./health.tsx";
import { ScopePicker } from "./scope-picker.tsx";
import { SECTIONS, Shortcuts } from "./shortcuts.tsx";
import { toggleTheme, useTheme } from "./theme.ts";

const HEALTH_EVERY_MS = 2_000;

export function App() {
  const place = usePlace();
  const { path, scope } = place;
  const health = useLive("", slipway.health, { everyMs: HEALTH_EVERY_MS });
  const section = SECTIONS.find(({ holds }) => holds.some((first) => first === path[0]));
  const main = useRef<HTMLElement>(null);
  const pageKey = JSON.stringify([scope, path]);
  // As after a real page load, but past the top bar.
  useLayoutEffect(() => {
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [pageKey]);
  return (
    <>
      <header class="top">
        <a class="brand" href={linkTo([])}>
          <img src={document.querySelector<HTMLLinkElement>("link[rel=icon]")?.href} alt="" />
          Slipway
        </a>
        <nav aria-label="Sections">
          {SECTIONS.map((each) => (
            <a key={each.title} href={linkTo(each.path)} aria-current={each === section ? "page" : undefined}>
              {each.title}
            </a>
          ))}
        </nav>
        <div class="actions">
          <RuntimeName health={health} />
          <ScopePicker key={pageKey} scope={scope} section={section?.path ?? []} />
          <ThemeButton />
          <Shortcuts />
        </div>
      </header>
      <HealthBanner health={health} />
      <main ref={main} tabIndex={-1}>
        <Page key={pageKey} {...place} />
      </main>
    </>
  );
}

function Page({ path, query, scope }: Place) {
  const [error] = useErrorBoundary();
  const [first, name, third, service] = path;
  const home = <a href={linkTo([], {}, isValidScope(scope) ? scope : DEFAULT_SCOPE)}>Go to the queues</a>;
  if (error) return <Empty title={`This page could not be drawn: ${error}`}>{home}</Empty>;
  if (!isValidScope(scope)) return <Empty title="This link's account or region is not valid">{home}</Empty>;
  if (!first) return <QueuesPage />;
  if (first === "balancers" && !name) return <BalancersPage />;
  if (first === "repairs" && !name) return <RepairsPage />;
  if (first === "jobs" && !third) return name ? <JobPage id={name} query={query} /> : <JobsPage query={query} />;
  if (first === "executions" && !third) return name ? <ExecutionPage arn={name} /> : <ExecutionsPage query={query} />;
  if (first === "tasks" && name && !third) return <TaskPage id={name} />;
  if (first === "clusters" && !third)
    return name ? <ClusterPage name={name} query={query} /> : <ClustersPage query={query} />;
  if (first === "clusters" && name && third === "services" && service) {
    return <ServicePage cluster={name} name={service} query={query} />;
  }
  return <Empty title="There is no such page">{home}</Empty>;
}

function ThemeButton() {
  const label = useTheme() === "dark" ? "Use the light theme" : "Use the dark theme";
  return (
    <button type="button" class="icon" aria-label={label} title={label} onClick={toggleTheme}>
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <circle cx="8" cy="8" r="6" fill="none" stroke="currentColor" stroke-width="1.4" />
        <path d="M8 2a6 6 0 0 1 0 12z" fill="currentColor" />
      </svg>
    </button>
  );
}
