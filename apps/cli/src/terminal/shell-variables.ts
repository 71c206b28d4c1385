import { basename } from "node:path";

/** Each sets a variable to any text, which stays text when the shell reads it. */
export const SHELLS = {
  sh: (name: string, value: string) => `export ${name}='${value.replaceAll("'", "'\\''")}'`,
  fish: (name: string, value: string) => `set -gx ${name} '${value.replace(/['\\]/g, "\\$&")}'`,
  // PowerShell takes curly quotes for straight ones.
  powershell: (name: string, value: string) => `$env:${name} = '${value.replace(/['\u2018-\u201b]/g, "$&$&")}'`,
};

export type Shell = keyof typeof SHELLS;

export function usersShell(): Shell {
  const name = basename(process.env.SHELL ?? "");
  if (name === "fish") return "fish";
  return name === "pwsh" || (!name && process.platform === "win32") ? "powershell" : "sh";
}
