import { describeRestartTable } from "./restart-table.ts";
import { OpenSlipway } from "./support.ts";

describeRestartTable(() => new OpenSlipway());
