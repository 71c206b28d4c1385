import { describeRestartTable } from "./restart-table.ts";
import { openOnDocker } from "./support.ts";

describeRestartTable(openOnDocker);
