// Runs after an ephemeral Slipway was killed. A start takes over its Redis and containers, and the stop removes them.
import { basename } from "node:path";
import { EPHEMERAL_FOLDER_PREFIX, readOptions } from "@slipway/config";
import { createLog, startServer } from "@slipway/service";
import { allInOne } from "./all-in-one.ts";

const [dataDir = "", runtime] = process.argv.slice(2);
if (!basename(dataDir).startsWith(EPHEMERAL_FOLDER_PREFIX)) throw new Error(`Not an ephemeral folder: ${dataDir}`);

const settings = { ...readOptions({ dataDir, runtime, port: 0, onRestart: "fail" }), ephemeral: true };
const server = await startServer({ ...allInOne, sweeper: ["true"] }, settings, createLog());
await server.stop();
process.exit();
