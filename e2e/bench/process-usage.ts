import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";

const isLinux = process.platform === "linux";
const kibToMb = (kib: string | undefined) => (Number(kib) * 1024) / 1e6;
const statusField = (pid: number, name: string) =>
  new RegExp(`^${name}:\\s*(\\d+)`, "m").exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1];

/** A small Linux system may have no `ps`. */
const ps = (pid: number, column: string) =>
  execFileSync("ps", ["-o", `${column}=`, "-p", String(pid)], { encoding: "utf8" });

export const residentMb = (pid: number) => kibToMb(isLinux ? statusField(pid, "VmRSS") : ps(pid, "rss"));

/** Only Linux keeps the peak; elsewhere this is the present size. */
export const peakResidentMb = (pid: number) => (isLinux ? kibToMb(statusField(pid, "VmHWM")) : residentMb(pid));

export function cpuTimeMs(pid: number): number {
  if (!isLinux)
    return (
      ps(pid, "time")
        .split(":")
        .reduce((sum, part) => sum * 60 + Number(part), 0) * 1000
    );
  // Unlike `stat`, which counts in ticks of 10 ms, this is exact.
  const nanosecondsOf = (thread: string) =>
    Number.parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "utf8"), 10);
  return readdirSync(`/proc/${pid}/task`).reduce((sum, thread) => sum + nanosecondsOf(thread), 0) / 1e6;
}
