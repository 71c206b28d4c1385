import { execFile } from "node:child_process";
import { z } from "zod";
import { parseJson, readConfig } from "./config-files.ts";

const HUB = "index.docker.io";
const HUB_ALIASES = ["docker.io", "registry-1.docker.io"];
const HELPER_TIMEOUT_MS = 60_000;

const Config = z.object({
  auths: z
    .record(z.string(), z.object({ auth: z.string().optional(), identitytoken: z.string().optional() }))
    .nullish(),
  credHelpers: z.record(z.string(), z.string()).nullish(),
  credsStore: z.string().nullish(),
});
const HelperAnswer = z.object({ Username: z.string(), Secret: z.string() });

type RegistryCredentials = { username: string; password: string };

export type RegistryAuth = (RegistryCredentials | { identitytoken: string }) & { serveraddress: string };

/** The given credentials, or else what `docker pull` would send. With neither, a public image can still be pulled. */
export async function registryAuthFor(image: string, given?: RegistryCredentials): Promise<RegistryAuth | undefined> {
  const registry = registryOf(image);
  const serveraddress = registry === HUB ? `https://${HUB}/v1/` : registry;
  const credentials = given ?? (await dockersOwn(registry, serveraddress));
  return credentials && { ...credentials, serveraddress };
}

async function dockersOwn(registry: string, serverAddress: string) {
  const { auths, credHelpers, credsStore } = readConfig(Config) ?? {};
  const entryIn = <T>(table: Record<string, T> | null | undefined) =>
    Object.entries(table ?? {}).find(([address]) => hostOf(address) === registry)?.[1];

  const helper = entryIn(credHelpers) ?? credsStore;
  const answer = helper ? await askHelper(helper, serverAddress) : undefined;
  if (answer?.Username === "<token>") return { identitytoken: answer.Secret };
  if (answer?.Secret) return { username: answer.Username, password: answer.Secret };

  const { auth, identitytoken } = entryIn(auths) ?? {};
  if (identitytoken) return { identitytoken };
  if (!auth) return undefined;
  const [username = "", ...password] = Buffer.from(auth, "base64").toString().split(":");
  return { username, password: password.join(":") };
}

/** A helper fails when it has nothing for the registry, so no failure is an error. */
function askHelper(helper: string, serverAddress: string): Promise<z.infer<typeof HelperAnswer> | undefined> {
  return new Promise((resolve) => {
    const child = execFile(`docker-credential-${helper}`, ["get"], { timeout: HELPER_TIMEOUT_MS }, (error, stdout) =>
      resolve(error ? undefined : parseJson(stdout, HelperAnswer)),
    );
    child.stdin?.on("error", () => undefined).end(serverAddress);
  });
}

function registryOf(image: string): string {
  const [first = "", ...rest] = image.split("/");
  return rest.length > 0 && (/[.:]/.test(first) || first === "localhost") ? hostOf(first) : HUB;
}

function hostOf(address: string): string {
  const [host = ""] = address.replace(/^https?:\/\//, "").split("/");
  return HUB_ALIASES.includes(host) ? HUB : host;
}
