import { Command, Option } from "commander";
import { EXIT } from "../command-error.ts";
import { print, printable } from "../terminal/text.ts";

interface Flags {
  kubeContext?: string;
  kubeNamespace?: string;
}

export function cleanClusterCommand(): Command {
  return new Command("clean-cluster")
    .summary("remove what a Slipway that is gone has left on Kubernetes")
    .description(
      "remove one store's pods, secrets, services and claims from a namespace; with no store, list the stores",
    )
    .argument("[store]", "the id of a store whose Slipway will not start again")
    .addOption(new Option("--kube-context <NAME>", "if not the current one").env("SLIPWAY_KUBE_CONTEXT"))
    .addOption(new Option("--kube-namespace <NAME>", "if not the context's").env("SLIPWAY_KUBE_NAMESPACE"))
    .action((storeId: string | undefined, flags: Flags) =>
      clean(storeId, flags).catch(({ message }: Error) => {
        console.error(`error: ${printable(message)}`);
        process.exitCode = EXIT.failed;
      }),
    );
}

async function clean(storeId: string | undefined, flags: Flags): Promise<void> {
  const { countObjects, create } = await import("@slipway/drivers/kubernetes");
  const counts = await countObjects(flags);
  if (storeId === undefined) {
    for (const [id, count] of counts) print(`${id}  objects: ${count}`);
    return print(counts.size > 0 ? "To remove a store's objects: slipway clean-cluster STORE" : "Nothing is there.");
  }
  if (!counts.has(storeId)) throw new Error(`The store ${storeId} has nothing there.`);
  const runtime = create({ ...flags, storeId, dataDir: "", maxLogBytes: 0 });
  await runtime.clear(await runtime.list());
  const left = (await countObjects(flags)).get(storeId);
  if (left) throw new Error(`Objects that the cluster has yet to remove: ${left}. Try again in a moment.`);
  print(`Objects removed: ${counts.get(storeId)}.`);
}
