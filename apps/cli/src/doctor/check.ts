export interface Check {
  name: "server" | "port" | "data" | "redis" | "engine" | "reach";
  result: "ok" | "warning" | "problem" | "skipped";
  detail: string;
  remedy?: string;
}

export function engineCheck(available: boolean, detail: string): Check {
  if (available) return { name: "engine", result: "ok", detail };
  const remedy = /EACCES|permission denied/i.test(detail)
    ? "Add yourself to the group that owns the engine's socket (usually docker), and log in again."
    : "Start Docker. If its socket is not the default one, start Slipway with DOCKER_HOST set to the address that `docker context ls` shows. Without Docker, use --runtime process.";
  return { name: "engine", result: "problem", detail, remedy };
}
