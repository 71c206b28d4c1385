// Slipway on the idle driver.
import { addSettingFlags } from "@slipway/config";
import { ContainerRuntime } from "@slipway/drivers";
import { ecsRuntime } from "@slipway/ecs-runtime";
import { createServiceOn } from "@slipway/ecs-runtime/service";
import { type AppContext, runInForeground } from "@slipway/service";
import { Command } from "commander";
import { allInOne } from "../../apps/cli/src/all-in-one.ts";
import { createIdleDriver } from "./idle-driver.ts";

const runtime = new ContainerRuntime(createIdleDriver(), { runsImages: false });
const load = async () => ({ createService: (context: AppContext) => createServiceOn(runtime, context) });
const idleEcs = { ...ecsRuntime, services: ecsRuntime.services.map((module) => ({ ...module, load })) };
const apps = allInOne.apps.map((app) => (app === ecsRuntime ? idleEcs : app));

await runInForeground({ ...allInOne, apps, runs: apps }, addSettingFlags(new Command(), apps).parse().opts());
