// Builds the bundle for `npm pack` and for an install from a git URL, which runs no other script.
// pnpm runs this after every install of the workspace too, the one that the build itself starts included.
const { npm_config_user_agent: agent = "", npm_command: command } = process.env;

if (!agent.startsWith("pnpm/") || command === "pack" || command === "publish") {
  process.argv.push("--build");
  await import("./setup.mjs");
}
