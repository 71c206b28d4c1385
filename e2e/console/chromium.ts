import { existsSync } from "node:fs";
import { type Browser, chromium } from "playwright-core";
import { findProgram } from "../engine/programs.ts";

const NAMES = ["chromium", "google-chrome", "chromium-browser"];
const ON_MACOS = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";

export const NO_CHROMIUM = "The console's tests need Chromium or Chrome. Put it on PATH, or its path in TEST_CHROMIUM.";

export function findChromium(): string | undefined {
  return process.env.TEST_CHROMIUM || [...NAMES.map(findProgram), ON_MACOS].find((path) => path && existsSync(path));
}

export function launchChromium(): Promise<Browser> {
  const executablePath = findChromium();
  if (!executablePath) throw new Error(NO_CHROMIUM);
  const args = ["--disable-background-networking", "--disable-component-update", "--disable-sync"];
  return chromium.launch({ executablePath, args });
}
