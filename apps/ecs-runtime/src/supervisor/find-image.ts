import type { ContainerSpec, Driver } from "@slipway/drivers";
import { isEcrImage } from "../task-definitions/fargate-rules.ts";

export type ImageChoice = Pick<ContainerSpec, "image" | "architecture">;

/**
 * An ECR name also stands for a local image of its repository and tag, whatever that was built for, so that a production
 * definition runs as it is.
 */
export async function findImage(
  driver: Driver,
  { image, architecture }: ImageChoice,
): Promise<{ choice: ImageChoice; digest?: string } | undefined> {
  const standIns = isEcrImage(image) ? [{ image: image.slice(image.indexOf("/") + 1), architecture: undefined }] : [];
  for (const choice of [{ image, architecture }, ...standIns]) {
    const found = await driver.findImage(choice.image);
    if (found) return { choice, ...found };
  }
  return undefined;
}
