import type { Transaction } from "@slipway/store";
import { type Machine, machines, type Version, versions, versionsOf } from "../records/state-machine.ts";
import { overQuota } from "./shared.ts";

const MOST_VERSIONS = 1000;

/** Gives the version of the state machine's revision, which it makes unless there is one. */
export async function publish(tx: Transaction, machine: Machine, description: string | undefined): Promise<Version> {
  const { arn: machineArn, lastVersion, revisionId } = machine;
  const last = await tx.get(versions, `${machineArn}:${lastVersion}`);
  if (last?.revisionId === revisionId) return last;
  if ((await tx.size(versionsOf(machineArn))) >= MOST_VERSIONS) {
    throw overQuota(`A state machine can have at most ${MOST_VERSIONS} versions.`);
  }
  tx.put(machines, { ...machine, lastVersion: lastVersion + 1 });
  return tx.put(versions, { machineArn, number: lastVersion + 1, revisionId, description, createdAtMs: tx.nowMs });
}
