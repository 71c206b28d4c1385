import { runAlone } from "@slipway/service";
import { neighboursAlone } from "./index.ts";

await runAlone(neighboursAlone);
