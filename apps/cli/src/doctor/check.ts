export interface Check {
  name: "server" | "system" | "port" | "data" | "redis" | "engine" | "upstream" | "reach";
  result: "ok" | "warning" | "problem" | "skipped";
  detail: string;
  remedy?: string;
}

export function engineCheck(available: boolean, detail: string): Check {
  if (available) return { name: "engine", result: "ok", detail };
  if (/^Kubernetes|kubeconfig/i.test(detail)) {
    const remedy = "See that kubectl can list pods in the same context and namespace.";
    return { name: "engine", result: "problem", detail, remedy };
  }
  const remedy = /EACCES|permission denied/i.test(detail)
    ? "Add yourself to the group that owns the engine's socket (usually docker), and log in again."
    : "Start Docker, or choose another engine with `docker context use` or DOCKER_HOST and restart Slipway. Without Docker, use --runtime process.";
  return { name: "engine", result: "problem", detail, remedy };
}
