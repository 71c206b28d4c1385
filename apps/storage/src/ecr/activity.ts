// Apart from the rest of ECR, so that start-up can ask whether any of it is needed.
export const CLEANUP_QUEUE = "ecr-cleanup";

export const cleanupOf = (kind: "layer" | "upload" | "contents", id: string) => ({
  queue: CLEANUP_QUEUE,
  id: `${kind} ${id}`,
});
