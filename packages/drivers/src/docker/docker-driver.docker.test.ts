import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";
import { describeDriverContract } from "../test-support/driver-contract.ts";
import { DockerDriver } from "./docker-driver.ts";

const dataDir = await mkdtemp(join(tmpdir(), "slipway-docker-"));
afterAll(() => rm(dataDir, { recursive: true }));

describeDriverContract(async (options) => new DockerDriver({ ...options, dataDir }));
