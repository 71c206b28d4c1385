// A gateway that runs from source calls this each time the page is opened, so a reload shows an edit.
import { buildPage } from "./build-page.mjs";

process.stdout.write(await buildPage());
