import type { Driver } from "@slipway/drivers";
import { isEcrImage } from "../task-definitions/fargate-rules.ts";

/** An ECR name also stands for a local image of its repository and tag, so that a production definition runs as it is. */
export async function findImage(driver: Driver, name: string): Promise<{ image: string; digest?: string } | undefined> {
  for (const image of isEcrImage(name) ? [name, name.slice(name.indexOf("/") + 1)] : [name]) {
    const found = await driver.findImage(image);
    if (found) return { image, ...found };
  }
  return undefined;
}
