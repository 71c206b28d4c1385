import { ContainerRuntime } from "../containers/container-runtime.ts";
import type { Runtime } from "../runtime.ts";
import type { RuntimeOptions } from "../runtime-options.ts";
import { DockerDriver } from "./docker-driver.ts";

export const create = (options: RuntimeOptions): Runtime =>
  new ContainerRuntime(new DockerDriver(options), { runsImages: true });
