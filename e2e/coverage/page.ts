import type { CoverageNotes } from "@slipway/aws-protocol";
import { type CoveredService, type OperationCoverage, operationsOf } from "./services.ts";

export const PAGE_FILE = new URL("../../docs/coverage.md", import.meta.url);

const STATUSES = ["Works", "Stored only", "Refused"] as const;

const INTRODUCTION = [
  "<!-- Written by `npm run coverage` from each service's handlers and its coverage.ts. Edit those, not this page. -->",
  "# Coverage",
  '"Stored only" means that a resource or field is checked and given back, and does nothing. An operation that is ' +
    "refused, or is not listed here, answers with an error that says so. Behaviour follows AWS's documentation and API " +
    "models; none of it was compared with a live account, and error texts that AWS does not publish are our own.",
  "AWS's limits on a request apply, and a body may nest 32 levels deep. AWS's waits and account quotas do not apply: a " +
    "resource is ready when its create call returns, and nothing is throttled. Made-up subnet, security group and role " +
    "ids are accepted.",
];

export function renderPage(services: CoveredService[]): string {
  const summary = table(["Service", ...STATUSES], services.map(summaryRow));
  return `${[...INTRODUCTION, ...summary, ...services.flatMap(serviceBlocks)].join("\n\n")}\n`;
}

function summaryRow(service: CoveredService): string[] {
  const operations = operationsOf(service);
  const anchor = service.title.toLowerCase().replace(/[^\w -]/g, "");
  const counts = STATUSES.map((status) =>
    status === "Refused" && !service.model
      ? "the rest"
      : String(operations.filter((operation) => operation.status === status).length),
  );
  return [`[${service.title}](#${anchor.replaceAll(" ", "-")})`, ...counts];
}

function serviceBlocks(service: CoveredService): string[] {
  const types = (service.resourceTypes ?? []).toSorted().map((name) => `\`${name}\``);
  return [
    `## ${service.title}`,
    ...table(["Operations", "Status", "Notes"], operationRows(operationsOf(service))),
    ...(types.length > 0 ? [`CloudFormation types: ${types.join(", ")}.`] : []),
    ...service.notes.flatMap(noteBlocks),
  ];
}

/** Operations with the same status and reason share a row. */
function operationRows(operations: OperationCoverage[]): string[][] {
  return STATUSES.flatMap((status) => {
    const alike = operations.filter((operation) => operation.status === status);
    return [...new Set(alike.map(({ reason }) => reason))].map((reason) => {
      const names = alike.filter((operation) => operation.reason === reason).map(({ name }) => name);
      return [names.join(", "), status, reason ?? ""];
    });
  });
}

function noteBlocks({ title, paragraphs = [], works, storedOnly, refused, differences = [] }: CoverageNotes): string[] {
  const rows = [works, storedOnly, refused].flatMap((fields = {}, i) =>
    Object.entries(fields).map(([field, remark]) => [field, STATUSES[i] ?? "", remark]),
  );
  const list = differences.map((difference) => `- ${difference}`).join("\n");
  return [
    ...(title ? [`### ${title}`] : []),
    ...paragraphs,
    ...table(["Field or feature", "Status", "Notes"], rows),
    ...(list ? ["Differences from AWS:", list] : []),
  ];
}

/** No block at all if there are no rows. */
function table(headings: string[], rows: string[][]): string[] {
  if (rows.length === 0) return [];
  const line = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [[line(headings), `|${"---|".repeat(headings.length)}`, ...rows.map(line)].join("\n")];
}
