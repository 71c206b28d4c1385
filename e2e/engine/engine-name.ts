import { run } from "./programs.ts";

/** The engine that the tests run on, such as "Docker 28.5.2" or "Podman 5.8.6". */
export async function engineName(): Promise<string> {
  const server: { Version: string; Components?: { Name: string }[] } = JSON.parse(
    await run("docker", ["version", "--format", "{{json .Server}}"]),
  );
  return `${server.Components?.some(({ Name }) => Name === "Podman Engine") ? "Podman" : "Docker"} ${server.Version}`;
}

export const isPodman = async () => (await engineName()).startsWith("Podman");
