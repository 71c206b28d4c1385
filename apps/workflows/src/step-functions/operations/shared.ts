import {
  AwsError,
  type Caller,
  type PageRequest,
  parseJson,
  refusal,
  type Scope,
  type StepFunctions,
} from "@slipway/aws-protocol";
import type { Reader } from "@slipway/store";
import { readArn, unqualified } from "../arns.ts";
import { FORBIDDEN_IN_NAMES } from "../language/grammar.ts";
import { isTooLarge, MOST_DATA_BYTES } from "../language/json.ts";
import { validate } from "../language/validate.ts";
import { type Execution, executions } from "../records/execution.ts";
import { type Machine, machines } from "../records/state-machine.ts";

const MOST_TAGS = 50;
const MOST_PROBLEMS_SHOWN = 20;

export const invalid = refusal("ValidationException");
export const conflict = refusal("ConflictException", 409);
export const overQuota = refusal("ServiceQuotaExceededException", 402);
export const notFound = () => new AwsError("ResourceNotFound", "Request references a resource that does not exist.");
export const wrongType = () =>
  new AwsError("StateMachineTypeNotSupported", "This operation is not supported by this type of state machine");

/** Most errors say their own name, and then what they are about. */
export const named = (code: string, subject: string) =>
  new AwsError(code, `${code.replace(/\B[A-Z]/g, " $&")}: '${subject}'`);

export const pageOf = ({ maxResults, nextToken }: { maxResults?: number; nextToken?: string }): PageRequest => ({
  limit: maxResults || 100,
  token: nextToken,
  refuse: () => named("InvalidToken", "Invalid token"),
});

export function checkName(name: string): void {
  if (FORBIDDEN_IN_NAMES.test(name)) throw named("InvalidName", name);
}

export function checkDefinition(definition: string, type: StepFunctions.StateMachineType, isOneState = false): void {
  const problems = validate(definition, type, isOneState)
    .slice(0, MOST_PROBLEMS_SHOWN)
    .map(({ code, message, location }) => `${code}: ${message}${location ? ` at ${location}` : ""}`);
  if (problems.length > 0)
    throw new AwsError("InvalidDefinition", `Invalid State Machine Definition: '${problems.join(", ")}'`);
}

/** Gives the text to store. */
export function checkData(text: string, member: "input" | "output"): string {
  if (isTooLarge(text)) throw invalid(`The ${member} must be less than or equal to ${MOST_DATA_BYTES} bytes in UTF-8.`);
  if (parseJson(text) !== undefined && !text.startsWith("\uFEFF")) return text;
  if (member === "output") throw named("InvalidOutput", "The output is not valid JSON.");
  throw new AwsError("InvalidExecutionInput", "Invalid State Machine Execution Input: 'The input is not valid JSON.'");
}

export function addTags(current: StepFunctions.Tag[], added: StepFunctions.Tag[] = []): StepFunctions.Tag[] {
  if (added.some(({ key, value }) => !key || value === undefined)) throw invalid("A tag has a key and a value.");
  const tags = new Map([...current, ...added].map((tag) => [tag.key, tag]));
  if (tags.size > MOST_TAGS) throw new AwsError("TooManyTags", `A resource can have at most ${MOST_TAGS} tags.`);
  return [...tags.values()];
}

/** Takes the ARN of a state machine, or of one of its versions or aliases. */
export async function requireMachine(reader: Reader, scope: Scope, arn: string): Promise<Machine> {
  readArn(arn, scope, "stateMachine");
  const machine = await reader.get(machines, unqualified(arn));
  if (!machine) throw named("StateMachineDoesNotExist", arn);
  return machine;
}

export async function requireActiveMachine(reader: Reader, scope: Scope, arn: string): Promise<Machine> {
  const machine = await requireMachine(reader, scope, arn);
  if (machine.status === "DELETING") throw named("StateMachineDeleting", machine.arn);
  return machine;
}

/** AWS keeps no express execution. Slipway's own parts can see them, to wait for one or to show it. */
export async function requireExecution(
  reader: Reader,
  caller: Pick<Caller, "scope" | "principal">,
  arn: string,
): Promise<Execution> {
  const isOfMapRun = arn.includes("/");
  readArn(arn, caller.scope, "execution", ...(caller.principal.kind === "slipway" || isOfMapRun ? ["express"] : []));
  const execution = await reader.get(executions, arn);
  if (!execution) throw named("ExecutionDoesNotExist", arn);
  return execution;
}
