import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";
import { describeDriverContract } from "../test-support/driver-contract.ts";
import { describeRuntimeContract } from "../test-support/runtime-contract.ts";
import { DockerDriver } from "./docker-driver.ts";
import { create } from "./index.ts";

const dataDir = await mkdtemp(join(tmpdir(), "slipway-docker-"));
afterAll(() => rm(dataDir, { recursive: true }));

describeRuntimeContract((store) => create({ ...store, dataDir }));
describeDriverContract(async (options) => new DockerDriver({ ...options, dataDir }));
