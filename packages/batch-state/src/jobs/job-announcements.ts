import { scopeKey, scopeOfArn } from "@slipway/aws-protocol";
import type { Announcement } from "@slipway/store";
import type { Job } from "./job.ts";

/** The job as it was in each state that it has entered. As on AWS, the submission itself is no event. */
export function jobAnnouncements(job: Job, before: Job | undefined): Announcement[] {
  if (job.status === (before?.status ?? "SUBMITTED")) return [];
  const journal = scopeKey(scopeOfArn(job.queueArn));
  return [...unseenRun(job, before), job].map((value) => ({ journal, kind: "job", value }));
}

/** A short attempt can be over before Batch has heard that it began. It was RUNNING all the same. */
function unseenRun(job: Job, before: Job | undefined): Job[] {
  if (before?.status !== "STARTING" || !before.placement) return [];
  const startedAtMs = job.attempts[before.attempts.length]?.startedAtMs;
  return startedAtMs === undefined
    ? []
    : [{ ...before, status: "RUNNING", placement: { ...before.placement, startedAtMs } }];
}
