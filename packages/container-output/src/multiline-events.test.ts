import fc from "fast-check";
import { expect, it } from "vitest";
import { compileEventStart, EventJoiner, eventStartOf } from "./multiline-events.ts";

it("joins the same events wherever it resumes, loses no text, and keeps to the limit", () => {
  const joiner = (open) => new EventJoiner((line) => line.startsWith("E"), 12, open);
  const joinAll = (last, rest) => [...last.join(rest), ...last.close()];
  const lines = fc.array(fc.stringMatching(/^[Eaé]{1,4}$/).map((message) => ({ timestamp: 1, message })));
  fc.assert(
    fc.property(lines, fc.nat(10), (all, cut) => {
      const first = joiner();
      const events = [...first.join(all.slice(0, cut)), ...joinAll(joiner(first.open), all.slice(cut))];
      expect(events).toEqual(joinAll(joiner(), all));
      expect(events.map(({ message }) => message).join("")).toBe(all.map(({ message }) => `${message}\n`).join(""));
      for (const { message } of events) {
        expect(message).not.toContain("\nE");
        expect(Buffer.byteLength(message)).toBeLessThanOrEqual(12);
      }
    }),
  );
});

it("reads a datetime format, which comes before a pattern", async () => {
  const options = { "awslogs-datetime-format": "\\[%b %d, %Y %H:%M:%S\\]", "awslogs-multiline-pattern": "^INFO" };
  const begins = await compileEventStart(eventStartOf({ logConfiguration: { logDriver: "awslogs", options } }));
  expect(["[May 01, 2024 19:00:01] up", "[May 41, 2024 19:00:01]", "INFO"].map(begins)).toEqual([true, false, false]);
});

it("compiles any format, or says what is wrong with it", async () => {
  const unit = fc.constantFrom(..."\\^$.|?*+()[]{}-:a1é🙂%", "%Y", "%b", "%L", "(?i)", "(?P<n>", "{1000}", "\\p{L}");
  const property = fc.asyncProperty(fc.string({ unit, minLength: 1 }), fc.string(), async (format, line) => {
    const logConfiguration = { logDriver: "awslogs", options: { "awslogs-datetime-format": format } };
    const begins = await compileEventStart(eventStartOf({ logConfiguration })).catch((error) => error);
    if (begins instanceof Error) expect(begins.message).toMatch(/^error parsing regexp: /);
    else expect(begins(line)).toBeTypeOf("boolean");
  });
  await fc.assert(property, { numRuns: 200 });
});
