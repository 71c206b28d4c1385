import { findPrograms, run } from "./programs.ts";

const INSTALL_TIMEOUT_MS = 600_000;

interface PackageManager {
  name: string;
  needsRoot: boolean;
  /** Run first. It may fail and leave package lists that are good enough. */
  refresh?: string[];
  install: string[];
  /** Tried in turn: some systems have replaced Redis with Valkey. */
  packages: string[];
}

const MANAGERS: PackageManager[] = [
  { name: "apt-get", needsRoot: true, refresh: ["update"], install: ["install", "-y"], packages: ["redis-server"] },
  { name: "dnf", needsRoot: true, install: ["install", "-y"], packages: ["redis", "valkey"] },
  { name: "apk", needsRoot: true, install: ["add", "--no-cache"], packages: ["redis", "valkey"] },
  { name: "brew", needsRoot: false, install: ["install"], packages: ["redis"] },
];

const managersOnPath = () => MANAGERS.filter(({ name }) => findPrograms(name).length > 0);
const needsSudo = ({ needsRoot }: PackageManager) => needsRoot && process.getuid?.() !== 0;

/** What the user can type to get the system's Redis. */
export function installCommand(): string | undefined {
  const [manager] = managersOnPath();
  if (!manager) return undefined;
  const program = needsSudo(manager) ? `sudo ${manager.name}` : manager.name;
  const steps = [manager.refresh, [...manager.install, manager.packages[0]]];
  return steps.flatMap((args) => (args ? `${program} ${args.join(" ")}` : [])).join(" && ");
}

/**
 * Installs the system's Redis where that takes no password. Returns a sentence on what stood in the way, if anything.
 * Only a clone's scripts call it: Slipway itself installs nothing.
 */
export async function installRedis(notify: (message: string) => void): Promise<string | undefined> {
  for (const manager of managersOnPath()) {
    const sudo = needsSudo(manager);
    if (!sudo || (await run("sudo", ["-n", "true"])).ok) return install(manager, sudo, notify);
  }
  const command = installCommand();
  return command ? `Run: ${command}` : "No package manager was found.";
}

async function install(manager: PackageManager, sudo: boolean, notify: (message: string) => void) {
  const runManager = (args: string[]) =>
    sudo ? run("sudo", ["-n", manager.name, ...args], INSTALL_TIMEOUT_MS) : run(manager.name, args, INSTALL_TIMEOUT_MS);

  notify(
    `No suitable Redis was found, so it is being installed with ${sudo ? "sudo " : ""}` +
      `${manager.name}. The package may add a system service, which Slipway does not use.`,
  );
  if (manager.refresh) await runManager(manager.refresh);
  let complaint = "";
  for (const name of manager.packages) {
    const outcome = await runManager([...manager.install, name]);
    if (outcome.ok) return undefined;
    complaint ||= outcome.complaint;
  }
  return `${manager.name} failed: ${complaint}`;
}
