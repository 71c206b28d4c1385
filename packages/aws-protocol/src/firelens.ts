import { lastArnSegment } from "./arn.ts";

/** Where Slipway keeps the output of a container whose log driver is `awsfirelens`. It takes a task's id or ARN. */
export const fireLensStreamOf = (task: string, containerName: string) => ({
  groupName: "/slipway/firelens",
  streamName: `${containerName}/${lastArnSegment(task)}`,
});
