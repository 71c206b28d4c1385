import { writeFileSync } from "node:fs";
import { PAGE_FILE, renderPage } from "./page.ts";
import { loadServices } from "./services.ts";

writeFileSync(PAGE_FILE, renderPage(await loadServices()));
