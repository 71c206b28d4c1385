import { deflateRawSync, inflateRawSync } from "node:zlib";
import { STAMP_LENGTH } from "./backend.ts";

/** No JSON begins with it. */
const MARK = "~";

/**
 * Text that finished jobs and tasks are likely to hold, since one record is too short to compress well alone.
 * It is part of the stored format: a new one needs a mark of its own.
 */
const dictionary = Buffer.from(
  [
    '"AWS_BATCH_JOB_ARRAY_INDEX""FAILED""FARGATE""reason":"privateIpv4Address":"172.17.0.","imageDigest":"sha256:',
    '{"id":"","clusterArn":"arn:aws:ecs:us-east-1:000000000000:cluster/AWSBatch-","taskDefinitionArn":',
    '"arn:aws:ecs:us-east-1:000000000000:task-definition/","order":"","generation":0,"requestHash":"","launchType":',
    '"EC2","group":"family:","startedBy":"aws-batch/","overrides":{"containerOverrides":[{"name":"default","command":',
    '["sh","-c"],"environment":[{"name":"AWS_BATCH_JOB_ID","value":""},{"name":"AWS_BATCH_JOB_ATTEMPT","value":"1"},',
    '{"name":"AWS_BATCH_JQ_NAME","value":""},{"name":"AWS_BATCH_CE_NAME","value":""}]}]},"tags":[],"version":',
    '"lastStatus":"STOPPED","desiredStatus":"STOPPED","containers":[{"name":"default","uuid":"","image":"",',
    '"essential":true,"cpu":1024,"memory":"runtimeId":"","logStream":{"region":"us-east-1","groupName":',
    '"/aws/batch/job","streamName":"/default/"},"runningSinceMs":"finishedAtMs":"stopCode":"EssentialContainerExited",',
    '"stoppedReason":"stoppingAtMs":"queueArn":"arn:aws:batch:us-east-1:000000000000:job-queue/","definitionArn":',
    '"arn:aws:batch:us-east-1:000000000000:job-definition/","demand":{"platform":"EC2","milliVcpus":1000,"memoryMiB":',
    ',"gpus":0},"status":"SUCCEEDED","createdAtMs":"scheduledAtMs":"waitingFor":[],"attempts":[{"taskArn":',
    '"arn:aws:ecs:us-east-1:000000000000:task/AWSBatch-","statusReason":"Essential container in task exited",',
    '"startedAtMs":"stoppedAtMs":"containers":[{"name":"default","exitCode":0}]}],"settledAtMs":',
  ].join(""),
);

/** Small buffers: setting them up is most of the work. */
const OPTIONS = { dictionary, windowBits: 12, memLevel: 4, chunkSize: 2048 };

export function pack(json: string): string {
  return MARK + deflateRawSync(json, OPTIONS).toString("base64");
}

/** Takes a stored record, with its stamp. A damaged one is left as it is, for its reader to report. */
export function unpack(stored: string | null): string | null {
  if (stored?.[STAMP_LENGTH] !== MARK) return stored;
  try {
    const packed = Buffer.from(stored.slice(STAMP_LENGTH + MARK.length), "base64");
    return stored.slice(0, STAMP_LENGTH) + inflateRawSync(packed, OPTIONS).toString();
  } catch {
    return stored;
  }
}
