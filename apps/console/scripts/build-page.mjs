import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const at = (path) => fileURLToPath(new URL(`../src/${path}`, import.meta.url));

async function bundle(entry) {
  const { outputFiles } = await build({
    entryPoints: [at(entry)],
    bundle: true,
    minify: true,
    format: "esm",
    target: ["chrome123", "firefox124", "safari17.5"],
    write: false,
    logLevel: "warning",
  });
  return outputFiles[0].text;
}

/** The whole console as one HTML document, which needs no other file. */
export async function buildPage() {
  const [script, style] = await Promise.all([bundle("main.tsx"), bundle("styles/index.css")]);
  const icon = `data:image/svg+xml,${encodeURIComponent(readFileSync(at("icon.svg"), "utf8"))}`;
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Slipway</title>
<link rel="icon" href="${icon}">
<style>${style}</style>
<body>
<noscript>Slipway's console needs JavaScript.</noscript>
<script type="module">${script}</script>
`;
}
