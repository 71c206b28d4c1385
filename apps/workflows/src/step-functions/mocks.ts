import { readFile } from "node:fs/promises";
import { parseJson, refusal } from "@slipway/aws-protocol";
import { z } from "zod";
import { own } from "./language/json.ts";
import type { Mock } from "./records/execution.ts";

const invalid = refusal("ValidationException");

const answerSchema = z.union([
  z.strictObject({ Return: z.json() }),
  z.strictObject({ Throw: z.object({ Error: z.string(), Cause: z.string().optional() }) }),
]);

/** The format of Step Functions Local's mock configuration file. */
const fileSchema = z.object({
  StateMachines: z.record(z.string(), z.object({ TestCases: z.record(z.string(), z.record(z.string(), z.string())) })),
  MockedResponses: z.record(z.string(), z.record(z.string().regex(/^\d+(-\d+)?$/), answerSchema)),
});

/** The file is read for each execution, so a change to it needs no restart. */
export async function readTestCase(path: string | undefined, machineName: string, testCase: string): Promise<Mock[]> {
  if (!path) throw invalid(`To run the test case ${testCase}, start Slipway with --step-functions-mocks FILE.`);
  const text = await readFile(path, "utf8").catch(({ code }) =>
    Promise.reject(invalid(`Cannot read ${path}: ${code}`)),
  );
  const { data: file, error } = fileSchema.safeParse(parseJson(text));
  if (!file) throw invalid(`${path} is no mock configuration: ${z.prettifyError(error)}`);
  const states = own(own(file.StateMachines, machineName)?.TestCases ?? {}, testCase);
  if (!states) throw invalid(`${path} has no test case ${testCase} for the state machine ${machineName}.`);
  return Object.entries(states).flatMap(([state, responseName]) => {
    const answers = own(file.MockedResponses, responseName);
    if (!answers) throw invalid(`${path} has no mocked response ${responseName}.`);
    return Object.entries(answers).map(([invocations, answer]) => {
      const [first = 0, last = first] = invocations.split("-").map(Number);
      const outcome =
        "Return" in answer
          ? { output: JSON.stringify(answer.Return) }
          : { failure: { error: answer.Throw.Error, cause: answer.Throw.Cause } };
      return { state, first, last, outcome };
    });
  });
}
