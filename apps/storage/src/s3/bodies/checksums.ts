import { createHash } from "node:crypto";
import { crc32 } from "node:zlib";
import type { S3 } from "@slipway/aws-protocol";
import type { IHasher } from "hash-wasm";
import type { Checksum } from "../records/object.ts";

export type Algorithm = S3.ChecksumAlgorithm;
export type ChecksumMembers = Partial<Record<`Checksum${Algorithm}`, string>>;

interface Hasher {
  update(bytes: Buffer): unknown;
  digest(): Buffer;
}

/** With their bits reversed, as these CRCs use them. */
export const CRC_POLYNOMIALS = { CRC32: 0xedb88320n, CRC32C: 0x82f63b78n, CRC64NVME: 0x9a6c9329ac4bc9b5n };

const fromWasm = (create: (library: typeof import("hash-wasm")) => Promise<IHasher>) => async (): Promise<Hasher> => {
  const hasher = (await create(await import("hash-wasm"))).init();
  return { update: (bytes) => hasher.update(bytes), digest: () => Buffer.from(hasher.digest("binary")) };
};

function createCrc32(): Hasher {
  const sum = Buffer.alloc(4);
  return { update: (bytes) => sum.writeUInt32BE(crc32(bytes, sum.readUInt32BE())), digest: () => sum };
}

const HASHERS: Record<Algorithm, () => Hasher | Promise<Hasher>> = {
  CRC32: createCrc32,
  CRC32C: fromWasm(({ createCRC32 }) => createCRC32(Number(CRC_POLYNOMIALS.CRC32C))),
  CRC64NVME: fromWasm(({ createCRC64 }) => createCRC64(CRC_POLYNOMIALS.CRC64NVME.toString(16))),
  MD5: () => createHash("md5"),
  SHA1: () => createHash("sha1"),
  SHA256: () => createHash("sha256"),
  SHA512: () => createHash("sha512"),
  XXHASH64: fromWasm(({ createXXHash64 }) => createXXHash64()),
  XXHASH3: fromWasm(({ createXXHash3 }) => createXXHash3()),
  XXHASH128: fromWasm(({ createXXHash128 }) => createXXHash128()),
};

export const ALGORITHMS = Object.keys(HASHERS) as Algorithm[];

export const headerOf = (algorithm: Algorithm) => `x-amz-checksum-${algorithm.toLowerCase()}`;

/** Several digests of the same bytes, with each algorithm run once. */
export class Digests {
  readonly #hashers: Map<Algorithm, Hasher>;
  readonly #results = new Map<Algorithm, Buffer>();

  static async by(algorithms: (Algorithm | undefined)[]): Promise<Digests> {
    const hashers = new Map<Algorithm, Hasher>();
    for (const algorithm of new Set(algorithms)) if (algorithm) hashers.set(algorithm, await HASHERS[algorithm]());
    return new Digests(hashers);
  }

  private constructor(hashers: Map<Algorithm, Hasher>) {
    this.#hashers = hashers;
  }

  update(bytes: Buffer): this {
    for (const hasher of this.#hashers.values()) hasher.update(bytes);
    return this;
  }

  /** Once all bytes are in. */
  of(algorithm: Algorithm): Buffer {
    const digest = this.#results.get(algorithm) ?? this.#hashers.get(algorithm)?.digest();
    if (!digest) throw new Error(`No ${algorithm} digest was asked for`);
    this.#results.set(algorithm, digest);
    return digest;
  }

  get etag(): string {
    return `"${this.of("MD5").toString("hex")}"`;
  }

  checksum(algorithm: Algorithm | undefined): Checksum | undefined {
    return algorithm && { algorithm, type: "FULL_OBJECT", value: this.of(algorithm).toString("base64") };
  }
}

export const checksumMember = (checksum: Checksum | undefined): ChecksumMembers =>
  checksum ? { [`Checksum${checksum.algorithm}`]: checksum.value } : {};

export const checksumOutput = (checksum: Checksum | undefined) => ({
  ...checksumMember(checksum),
  ChecksumType: checksum?.type,
});
