import { Command } from "commander";
import { z } from "zod";
import { asClient } from "../client/client-command.ts";
import { printTable } from "../terminal/table.ts";
import { print, toJson } from "../terminal/text.ts";

const urlsSchema = z.object({
  listeners: z.array(
    z.looseObject({
      loadBalancerName: z.string(),
      protocol: z.string(),
      port: z.number(),
      url: z.string(),
      problem: z.string().optional(),
    }),
  ),
});

export function urlsCommand(): Command {
  const command = new Command("urls")
    .description("list the address of each load balancer's listeners")
    .option("--certificate", "print the certificate of HTTPS and TLS listeners instead");
  return asClient<{ certificate?: boolean }>(command, async (slipway, flags) => {
    if (flags.certificate) {
      const answer = await slipway.admin("GET", "load-balancer/certificate", z.object({ certificate: z.string() }));
      print(flags.json ? toJson(answer) : answer.certificate.trim());
      return;
    }
    const { listeners } = await slipway.admin("GET", "load-balancer/urls", urlsSchema);
    const rows = listeners.map(({ loadBalancerName, protocol, port, url, problem }) => [
      loadBalancerName,
      `${protocol}:${port}`,
      problem ? `${url} (${problem})` : url,
    ]);
    if (flags.json) print(toJson({ listeners }));
    else if (rows.length === 0) console.error(`No listeners in account ${flags.account}, region ${flags.region}.`);
    else printTable(["LOAD BALANCER", "LISTENER", "URL"], rows);
  });
}
