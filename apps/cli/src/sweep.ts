// Runs after an ephemeral Slipway was killed. A start takes over its Redis and containers, and the stop removes them.
import { basename } from "node:path";
import { EPHEMERAL_FOLDER_PREFIX, readOptions } from "@slipway/config";
import { createLog, startServer } from "@slipway/service";
import { allInOne } from "./all-in-one.ts";

const [dataDir = "", runtime, kubeContext, kubeNamespace] = process.argv.slice(2).map((word) => word || undefined);
if (!basename(dataDir).startsWith(EPHEMERAL_FOLDER_PREFIX)) throw new Error(`Not an ephemeral folder: ${dataDir}`);

const options = { dataDir, runtime, kubeContext, kubeNamespace, port: 0, onRestart: "fail" };
const settings = { ...readOptions(options), ephemeral: true };
const server = await startServer({ ...allInOne, sweeper: ["true"] }, settings, createLog());
await server.stop();
process.exit();
