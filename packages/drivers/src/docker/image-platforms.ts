import { registryAuthFor } from "@slipway/docker-config";
import { z } from "zod";
import { type ContainerSpec, ImageAbsentError } from "../driver.ts";
import { parseJson } from "./connection.ts";
import type { Engine } from "./engine.ts";
import { inspectImage, type LocalImage, platformOf } from "./pull-image.ts";

const Platform = z.object({ architecture: z.string() });
/** Docker's answer, and Podman's. */
const PublishedArchitectures = z.union([
  z.object({ Platforms: z.array(Platform) }).transform(({ Platforms }) => Platforms.map((each) => each.architecture)),
  z
    .object({ manifests: z.array(z.object({ platform: Platform })).nullable() })
    .transform(({ manifests }) => (manifests ?? []).map(({ platform }) => platform.architecture)),
]);

/**
 * Decides what happens when an image is present, but not for the architecture that is wanted. A pull would take the
 * image's name from it, so it is replaced only if its registry holds it. One that was built here runs as it is.
 */
export class ImagePlatforms {
  readonly #engine: Engine;
  readonly #warn: (message: string) => void;
  /** By name, image id and architecture, since registries ration their answers. */
  readonly #needsPull = new Map<string, Promise<boolean>>();

  constructor(engine: Engine, warn: (message: string) => void) {
    this.#engine = engine;
    this.#warn = warn;
  }

  /** Calls `create` with the platform to ask the engine for. Throws `ImageAbsentError` if the image needs a pull. */
  async choose(spec: ContainerSpec, create: (platform?: string) => Promise<string>): Promise<string> {
    const wanted = spec.architecture ?? (await this.#engine.facts()).architecture;
    try {
      return await create(wanted && platformOf(wanted));
    } catch (error) {
      const local = error instanceof ImageAbsentError && (await inspectImage(this.#engine, spec.image));
      if (!local) throw error;
      const key = JSON.stringify([spec.image, local.Id, spec.architecture]);
      if (!this.#needsPull.has(key)) this.#needsPull.set(key, this.#decide(spec, local, wanted));
      if (await this.#needsPull.get(key)) throw error;
      return create();
    }
  }

  forget(): void {
    this.#needsPull.clear();
  }

  async #decide({ image, architecture: named }: ContainerSpec, local: LocalImage, wanted: string): Promise<boolean> {
    const answers = await Promise.all(referencesTo(local, image).map((each) => this.#askRegistry(each)));
    const published = answers.filter((answer) => answer !== undefined);
    // With no architecture named, the engine's own is only preferred.
    if (!named) return published.flat().includes(wanted);
    if (published.length > 0) return true;
    this.#warn(`The image ${image} is not for ${named}, and no registry was found to hold it, so it runs as it is.`);
    return false;
  }

  /** Gives the image's architectures. Nothing if the registry lacks it, refuses, or cannot be reached. */
  async #askRegistry(reference: string): Promise<string[] | undefined> {
    try {
      const { product } = await this.#engine.facts();
      const path = `/${product === "Podman" ? "libpod/manifests" : "distribution"}/${encodeURIComponent(reference)}/json`;
      const reply = await this.#engine.call({ method: "GET", path, authconfig: await registryAuthFor(reference) });
      return PublishedArchitectures.safeParse(parseJson(reply.text)).data;
    } catch {
      return undefined;
    }
  }
}

/** The names under which a registry would hold this very image. */
function referencesTo({ RepoDigests, Metadata }: LocalImage, image: string): string[] {
  const repository = image.replace(/(:[^/@]*)?(@.*)?$/, "");
  if (RepoDigests?.length) return [...new Set(RepoDigests.map((each) => `${repository}@${each.split("@")[1]}`))];
  // Docker's older store gives a digest only to the first platform that is pulled. It dates a tag only if it was made here.
  return Metadata?.LastTagTime === 0 ? [image] : [];
}
