import { runAlone } from "@slipway/service";
import { cloudFormationAlone } from "./index.ts";

await runAlone(cloudFormationAlone);
