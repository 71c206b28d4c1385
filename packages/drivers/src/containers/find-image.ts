import type { ContainerSpec, Driver } from "../driver.ts";

type ImageChoice = Pick<ContainerSpec, "image" | "architecture">;

export async function findImage(
  driver: Driver,
  { image, architecture, standInImage }: ContainerSpec,
): Promise<{ choice: ImageChoice; digest?: string } | undefined> {
  const standIns = standInImage ? [{ image: standInImage, architecture: undefined }] : [];
  for (const choice of [{ image, architecture }, ...standIns]) {
    const found = await driver.findImage(choice.image);
    if (found) return { choice, ...found };
  }
  return undefined;
}
