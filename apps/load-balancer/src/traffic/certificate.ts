import { BALANCER_DOMAIN } from "@slipway/config";
import { defineCollection, type Store } from "@slipway/store";
import { z } from "zod";

/** Apple's systems refuse a certificate that lasts longer. */
const VALID_FOR_MS = 820 * 86_400_000;
const RENEW_BEFORE_MS = 30 * 86_400_000;
const DNS_NAME = 2;

const certificates = defineCollection({
  name: "balancer-certificate",
  isReplaceable: true,
  schema: z.object({ key: z.string(), cert: z.string(), expiresAtMs: z.number() }),
  idOf: () => "",
});

/** The store's own, for every balancer's name. It is no authority, so trusting it vouches for no other site. */
export async function localCertificate(store: Store): Promise<{ key: string; cert: string }> {
  return store.transact(async (tx) => {
    const stored = await tx.get(certificates, "");
    if (stored && stored.expiresAtMs - RENEW_BEFORE_MS > tx.nowMs) return stored;
    const { generate } = (await import("selfsigned")).default;
    const expiresAtMs = tx.nowMs + VALID_FOR_MS;
    const { private: key, cert } = await generate([{ name: "commonName", value: "Slipway load balancer" }], {
      keyType: "ec",
      algorithm: "sha256",
      notAfterDate: new Date(expiresAtMs),
      extensions: [
        { name: "basicConstraints", cA: false },
        { name: "extKeyUsage", serverAuth: true },
        { name: "subjectAltName", altNames: [{ type: DNS_NAME, value: `*.${BALANCER_DOMAIN}` }] },
      ],
    });
    return tx.put(certificates, { key, cert, expiresAtMs });
  });
}
