import { ContainerRuntime } from "../containers/container-runtime.ts";
import type { Runtime } from "../runtime.ts";
import type { RuntimeOptions } from "../runtime-options.ts";
import { ProcessDriver } from "./process-driver.ts";

export const create = (options: RuntimeOptions): Runtime =>
  new ContainerRuntime(new ProcessDriver(options), { runsImages: false });
