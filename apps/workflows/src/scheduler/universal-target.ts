import { AwsError, type AwsService, createClient, parseArn, type Scope } from "@slipway/aws-protocol";
import { isFields, toInput } from "@slipway/resource-types";
import type { AppContext } from "@slipway/service";
import { onceFor, parseShallowObject } from "@slipway/targets";
import { z } from "zod";
import { signingNameFor } from "../sdk-names.ts";

type AnyService = AwsService<Record<string, { input: object; output: unknown }>, unknown>;

const startedSchema = z.object({
  jobId: z.string().optional(),
  executionArn: z.string().optional(),
  tasks: z.array(z.object({ taskArn: z.string() })).optional(),
});

/** Reads an ARN such as `arn:aws:scheduler:::aws-sdk:batch:submitJob`. */
export function apiCallOf(targetArn: string) {
  const arn = parseArn(targetArn);
  const [, name, action] = (arn?.service === "scheduler" && /^aws-sdk:(\w+):([a-z]\w*)$/.exec(arn.resource)) || [];
  if (!name || !action) return undefined;
  return { signingName: signingNameFor(name), operation: action.replace(/^./, (a) => a.toUpperCase()) };
}

/** Calls any of Slipway's operations, with members spelt `LikeThis`. Gives what it started. */
export async function callApi(
  { gateway, modules }: Pick<AppContext, "gateway" | "modules">,
  { signingName, operation }: NonNullable<ReturnType<typeof apiCallOf>>,
  { id, scope, input }: { id: string; scope: Scope; input: string },
): Promise<string[]> {
  // Its operation is known only now, and the service checks the input.
  const service = (await modules.find((module) => module.signingName === signingName)?.api()) as AnyService | undefined;
  if (!service || service.model.protocol === "rest-xml" || !Object.hasOwn(service.model.operations, operation))
    throw new AwsError("Undeliverable", `Slipway cannot call ${signingName}:${operation} from a schedule.`);
  const members = parseShallowObject(input);
  if (!isFields(members))
    throw new AwsError("Undeliverable", "Its input is not a JSON object, or is nested too deeply.");
  const { ClientToken: clientToken, ...fields } = members;
  const call = { name: operation === "StartExecution" ? id : undefined, ...toInput(service, operation, fields) };
  const answer = await createClient(service, onceFor(id, gateway))(scope, operation, { ...call, clientToken });
  const { jobId, executionArn, tasks = [] } = startedSchema.safeParse(answer).data ?? {};
  return [jobId ?? [], executionArn ?? [], tasks.map(({ taskArn }) => taskArn)].flat();
}
