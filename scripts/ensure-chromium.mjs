// Installs Debian's Chromium for the console's tests, if there is none and it can. Run it under tsx.
import { findChromium, NO_CHROMIUM } from "../e2e/console/chromium.ts";
import { installPrograms } from "../e2e/engine/programs.ts";

if (!findChromium()) installPrograms({ chromium: "chromium" });
if (!findChromium()) {
  console.error(`error: ${NO_CHROMIUM}`);
  process.exitCode = 1;
}
