import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { PAGE_FILE, renderPage } from "./page.ts";
import { loadServices, operationsOf } from "./services.ts";

const services = await loadServices();

it("is up to date with the code: if not, run `npm run coverage`", () => {
  expect(readFileSync(PAGE_FILE, "utf8").replaceAll("\r\n", "\n")).toBe(renderPage(services));
});

it.each(services)("has no note on $title that applies to no operation", (service) => {
  const given = operationsOf(service).map(({ reason }) => reason);
  const noted = service.notes.flatMap(({ storedOnlyOperations = [], refusedOperations = [] }) => [
    ...storedOnlyOperations,
    ...(service.model ? refusedOperations : []),
  ]);
  expect(noted.filter(({ reason }) => !given.includes(reason))).toEqual([]);
});

it("lets a handler beat a refusal, and keeps a bar inside its cell", () => {
  const page = renderPage([
    {
      title: "Kitchen",
      model: { operations: { MakeTea: {}, MakeToast: {}, Wash: {} } },
      handlers: { makeTea() {} },
      notes: [{ refusedOperations: [{ operations: /^Make/, reason: "No bread." }], storedOnly: { "a|b": "Kept." } }],
    },
  ]);
  expect(page).toContain("| [Kitchen](#kitchen) | 1 | 0 | 2 |");
  expect(page).toContain("| MakeTea | Works |  |\n| MakeToast | Refused | No bread. |\n| Wash | Refused |  |");
  expect(page).toContain("| a\\|b | Stored only | Kept. |");
});
