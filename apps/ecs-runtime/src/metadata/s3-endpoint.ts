import { isIP } from "node:net";
import { type Endpoint, parseJson } from "@slipway/aws-protocol";
import { ADMIN_PREFIX, OWN_ADDRESS_ROUTE } from "@slipway/service";
import { z } from "zod";

const answerSchema = z.object({ address: z.string() });

/**
 * An SDK puts a bucket's name before its endpoint's, and the engine resolves no such name. Before an IP address it
 * does not, so where containers know the gateway by a name, they are given its address for S3.
 */
export async function s3Variables(gateway: Endpoint, endpoint: string): Promise<Record<string, string>> {
  const url = new URL(endpoint);
  if (isIP(url.hostname) || url.hostname.startsWith("[")) return {};
  const route = `${ADMIN_PREFIX}${OWN_ADDRESS_ROUTE}/${url.hostname}`;
  const { body } = await gateway({ method: "GET", url: route, headers: {}, body: Buffer.alloc(0) });
  const { data } = answerSchema.safeParse(parseJson(body));
  if (!data) return {};
  url.hostname = data.address;
  return { AWS_ENDPOINT_URL_S3: url.origin };
}
