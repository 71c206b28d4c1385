import { AwsError, isoTime } from "@slipway/aws-protocol";
import { s3Service } from "@slipway/aws-protocol/s3";
import type { Reader } from "@slipway/store";
import { partition } from "../language/functions.ts";
import { isObject, type Json } from "../language/json.ts";
import { type Execution, executions } from "../records/execution.ts";
import { type Child, childIdsOf, children, type FanOut } from "../records/fan-out.ts";
import { bodyOf } from "../s3-text.ts";
import { type Connection, isOutage, TaskFailure } from "./connection.ts";

const RESULTS_PER_FILE = 10_000;
const failed = (cause: string) => new TaskFailure("States.ResultWriterFailed", cause);

interface WriterConfig {
  Transformation?: string;
  OutputType?: string;
}

function describe({ status, output }: Child, execution: Execution | undefined) {
  return {
    ExecutionArn: execution?.arn,
    Input: execution?.input,
    InputDetails: { Included: true },
    Name: execution?.name,
    ...(status === "SUCCEEDED"
      ? { Output: output }
      : { Error: execution?.failure?.error, Cause: execution?.failure?.cause }),
    OutputDetails: { Included: true },
    RedriveCount: execution?.redriveCount,
    StartDate: execution && isoTime(execution.startedAtMs),
    StateMachineArn: execution && `${execution.machineArn}/${execution.parent?.label}`,
    Status: status,
    StopDate: execution?.stoppedAtMs && isoTime(execution.stoppedAtMs),
  };
}

/** Writes a map run's results and their manifest, and gives the state's result. Doing it again changes nothing. */
export async function writeResults(
  store: Reader,
  connection: Connection,
  fanOut: FanOut,
  parameters: Json,
  config: WriterConfig,
) {
  const { Bucket, Prefix = "" } = isObject(parameters) ? parameters : { Bucket: "", Prefix: "" };
  if (typeof Bucket !== "string" || !Bucket) throw failed("The field 'Bucket' is required but was missing");
  const { Transformation = "NONE", OutputType } = config;
  const { arn: MapRunArn = "", redriveCount = 0 } = fanOut.mapRun ?? {};
  const folder = [String(Prefix).replace(/\/$/, ""), fanOut.id, redriveCount && `Redrive-${redriveCount}`]
    .filter(Boolean)
    .join("/");

  async function put(name: string, text: string) {
    const Key = `${folder}/${name}`;
    await connection
      .to(s3Service)("PutObject", { Bucket: String(Bucket), Key, Body: bodyOf(text) })
      .catch((error) => {
        throw error instanceof AwsError && !isOutage(error) ? failed(error.message) : error;
      });
    return { Key, Size: Buffer.byteLength(text) };
  }

  async function entriesOf(part: Child[]): Promise<unknown[]> {
    if (Transformation !== "NONE" && part[0]?.status === "SUCCEEDED") {
      const outputs = part.map(({ output = "null" }) => JSON.parse(output));
      return Transformation === "FLATTEN" ? outputs.flat() : outputs;
    }
    const found = await store.getMany(
      executions,
      part.map(({ executionArn = "" }) => executionArn),
    );
    const byArn = new Map(found.map((execution) => [execution.arn, execution]));
    return part.map((child) => describe(child, byArn.get(child.executionArn ?? "")));
  }

  const all = await store.getMany(children, childIdsOf(fanOut));
  const ResultFiles: Record<string, Json[]> = { FAILED: [], PENDING: [], SUCCEEDED: [] };
  for (const kind of ["FAILED", "SUCCEEDED"]) {
    const ofKind = all.filter(({ status }) => (status === "SUCCEEDED") === (kind === "SUCCEEDED"));
    for (const [i, part] of partition(ofKind, RESULTS_PER_FILE).entries()) {
      const entries = await entriesOf(part);
      const isLines = OutputType === "JSONL";
      const text = isLines ? entries.map((entry) => `${JSON.stringify(entry)}\n`).join("") : JSON.stringify(entries);
      ResultFiles[kind]?.push(await put(`${kind}_${i}.${isLines ? "jsonl" : "json"}`, text));
    }
  }
  const { Key } = await put("manifest.json", JSON.stringify({ DestinationBucket: Bucket, MapRunArn, ResultFiles }));
  return { MapRunArn, ResultWriterDetails: { Bucket, Key } };
}
