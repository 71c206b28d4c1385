import { pageOfIndex, type Scope, toSeconds } from "@slipway/aws-protocol";
import type { Reader } from "@slipway/store";
import { readArn } from "../arns.ts";
import type { Operation } from "../operation.ts";
import { countsOf, fanOuts, mapRunsOf } from "../records/fan-out.ts";
import { postSignal } from "../records/signal.ts";
import { invalid, notFound, pageOf, requireExecution } from "./shared.ts";

async function requireMapRun(reader: Reader, scope: Scope, arn: string) {
  const fanOut = await reader.get(fanOuts, readArn(arn, scope, "mapRun")[1] ?? "");
  if (fanOut?.mapRun?.arn !== arn) throw notFound();
  return { fanOut, mapRun: fanOut.mapRun };
}

export const describeMapRun: Operation<"DescribeMapRun"> = async ({ mapRunArn }, { store, scope }) => {
  const { fanOut, mapRun } = await requireMapRun(store, scope, mapRunArn);
  const { id, itemCount = 0, nextItem, started, maxConcurrency } = fanOut;
  const { executionArn, status, toleratedFailureCount = 0, toleratedFailurePercentage = 0, redriveCount } = mapRun;

  async function count(unit: "executions" | "items", begun: number, pending: number) {
    const counts = await store.counters(countsOf(id, unit));
    const [running = 0, succeeded = 0, failed = 0, timedOut = 0, aborted = 0] = [
      "RUNNING",
      "SUCCEEDED",
      "FAILED",
      "TIMED_OUT",
      "ABORTED",
    ].map((each) => counts.get(each));
    const resultsWritten = status === "SUCCEEDED" || (status === "FAILED" && mapRun.isWriting) ? begun : 0;
    const redrives = { failuresNotRedrivable: 0, pendingRedrive: 0 };
    return {
      pending,
      running,
      succeeded,
      failed,
      timedOut,
      aborted,
      total: begun + pending,
      resultsWritten,
      ...redrives,
    };
  }

  const pendingItems = itemCount - nextItem;
  return {
    ...{
      mapRunArn,
      executionArn,
      status,
      maxConcurrency,
      toleratedFailureCount,
      toleratedFailurePercentage,
      redriveCount,
    },
    startDate: mapRun.startedAtMs / 1000,
    stopDate: toSeconds(mapRun.stoppedAtMs),
    redriveDate: toSeconds(mapRun.redrivenAtMs),
    itemCounts: await count("items", nextItem, pendingItems),
    executionCounts: await count("executions", started, Math.ceil(pendingItems / (mapRun.batching?.mostItems ?? 1))),
  };
};

export const listMapRuns: Operation<"ListMapRuns"> = async (input, context) => {
  const { id, arn: executionArn, machineArn } = await requireExecution(context.store, context, input.executionArn);
  const { items, nextToken } = await pageOfIndex(context.store, fanOuts, mapRunsOf(id), pageOf(input));
  const mapRuns = items
    .flatMap(({ mapRun }) => mapRun ?? [])
    .map(({ arn, label, startedAtMs, stoppedAtMs }) => ({
      executionArn,
      mapRunArn: arn,
      stateMachineArn: `${machineArn}/${label}`,
      startDate: startedAtMs / 1000,
      stopDate: toSeconds(stoppedAtMs),
    }));
  return { mapRuns, nextToken };
};

export const updateMapRun: Operation<"UpdateMapRun"> = ({ mapRunArn, ...changes }, { store, scope }) =>
  store.transact(async (tx) => {
    const { fanOut, mapRun } = await requireMapRun(tx, scope, mapRunArn);
    if (mapRun.status !== "RUNNING") throw invalid("A map run that has ended cannot be updated.");
    const { maxConcurrency = fanOut.maxConcurrency, ...tolerances } = changes;
    tx.put(fanOuts, { ...fanOut, maxConcurrency, mapRun: { ...mapRun, ...tolerances } });
    postSignal(tx, store, mapRun.executionArn, { kind: "refill", threadId: fanOut.threadId, fanOutId: fanOut.id });
    return {};
  });
