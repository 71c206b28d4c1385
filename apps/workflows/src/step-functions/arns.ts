import { AwsError, parseArn, type Scope, sameScope } from "@slipway/aws-protocol";
import { hash } from "./language/functions.ts";

/** The parts of an ARN's resource after its kind. One of another account or region names nothing here. */
export function readArn(text: string, scope: Scope, ...kinds: string[]): string[] {
  const arn = parseArn(text);
  const invalid = (problem: string) => new AwsError("InvalidArn", `Invalid Arn: '${problem}'`);
  if (arn?.service !== "states") throw invalid(`Invalid ARN prefix: ${text}`);
  const [kind = "", ...parts] = arn.resource.split(":");
  if (!kinds.includes(kind)) throw invalid(`Resource type not valid in this context: ${kind}`);
  if (arn.region !== scope.region) throw invalid(`Expected the ARN ${text} to be within region (${scope.region}).`);
  if (!sameScope(arn, scope)) throw new AwsError("AccessDeniedException", `${text} belongs to another account.`);
  return parts;
}

/** The state machine that a version or an alias belongs to. */
export const unqualified = (arn: string) => arn.split(":").slice(0, 7).join(":");

/** The ARN of something that is named after a state machine. */
export const arnUnder = (machineArn: string, kind: "execution" | "express" | "mapRun", suffix: string) =>
  machineArn.replace(":stateMachine:", `:${kind}:`) + suffix;

/** The same UUID for the same text. */
export const uuidFrom = (text: string) =>
  hash(text, "SHA-256").replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");
