/** Why Slipway cannot serve on this system, if it cannot. It needs Unix sockets, named pipes and process groups. */
export function platformObstacle(): string | undefined {
  if (process.platform !== "win32") return undefined;
  return "On Windows, Slipway needs WSL 2. Run it there: see https://learn.microsoft.com/windows/wsl/install.";
}
