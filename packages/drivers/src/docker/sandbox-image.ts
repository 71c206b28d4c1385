import { ContainerError, type Route } from "../driver.ts";
import { type Engine, refusedBy } from "./engine.ts";
import { SANDBOX_CODE } from "./sandbox-code.ts";

/** Raise the tag with any change to the program. */
export const SANDBOX_IMAGE = "slipway-sandbox:2";
export const SANDBOX_PROGRAM = "/pause";

const LOAD_ADDRESS = 0x400000n;
const ELF_HEADER_BYTES = 64;
const SEGMENT_HEADER_BYTES = 56;
const TAR_BLOCK_BYTES = 512;

const PROGRAMS = new Map([
  ["amd64", { elfMachine: 62, code: SANDBOX_CODE.amd64 }],
  ["arm64", { elfMachine: 183, code: SANDBOX_CODE.arm64 }],
]);

export async function importSandboxImage(engine: Engine): Promise<void> {
  const file = tarOf(SANDBOX_PROGRAM.slice(1), sandboxProgram((await engine.facts()).architecture));
  const query = { fromSrc: "-", repo: SANDBOX_IMAGE };
  const reply = await engine.change({ method: "POST", path: "/images/create", query, file });
  if (reply.status >= 300) throw refusedBy(reply);
}

/** The program's argument for one route: the two ports and the address, as it wants them in memory, in decimal. */
export function routeArgument({ port, containerPort }: Route, address: string): string {
  const bytes = Buffer.from([0, 0, 0, 0, ...address.split(".").map(Number)]);
  bytes.writeUInt16BE(port, 0);
  bytes.writeUInt16BE(containerPort, 2);
  return bytes.readBigUInt64LE().toString();
}

/** A static ELF executable of one segment. */
function sandboxProgram(architecture: string): Buffer {
  const program = PROGRAMS.get(architecture);
  if (!program) throw new ContainerError(`Slipway has no sandbox for an engine on "${architecture}"`);
  const code = Buffer.from(program.code.join(""), "hex");
  const headers = Buffer.alloc(ELF_HEADER_BYTES + SEGMENT_HEADER_BYTES);
  const size = BigInt(headers.length + code.length);
  headers.write("\x7fELF\x02\x01\x01", "latin1"); // 64 bits, little-endian
  headers.writeUInt16LE(2, 16); // an executable
  headers.writeUInt16LE(program.elfMachine, 18);
  headers.writeUInt32LE(1, 20); // version
  headers.writeBigUInt64LE(LOAD_ADDRESS + BigInt(headers.length), 24); // entry point
  headers.writeBigUInt64LE(BigInt(ELF_HEADER_BYTES), 32); // where the segment's header is
  headers.writeUInt16LE(ELF_HEADER_BYTES, 52);
  headers.writeUInt16LE(SEGMENT_HEADER_BYTES, 54);
  headers.writeUInt16LE(1, 56); // segments
  const segment = headers.subarray(ELF_HEADER_BYTES);
  segment.writeUInt32LE(1, 0); // to be loaded
  segment.writeUInt32LE(5, 4); // readable and executable
  segment.writeBigUInt64LE(LOAD_ADDRESS, 16);
  segment.writeBigUInt64LE(size, 32); // in the file
  segment.writeBigUInt64LE(size, 40); // in memory
  segment.writeBigUInt64LE(0x10000n, 48); // alignment, enough for any page size
  return Buffer.concat([headers, code]);
}

/** An archive of one executable file. */
function tarOf(name: string, content: Buffer): Buffer {
  const archive = Buffer.alloc((Math.ceil(content.length / TAR_BLOCK_BYTES) + 3) * TAR_BLOCK_BYTES);
  archive.write(name);
  archive.write("0000555", 100);
  archive.write(content.length.toString(8).padStart(11, "0"), 124);
  // The checksum counts its own field as spaces. "0" marks a plain file.
  archive.write("        0", 148);
  const checksum = archive.reduce((sum, byte) => sum + byte, 0);
  archive.write(`${checksum.toString(8).padStart(6, "0")}\0`, 148);
  content.copy(archive, TAR_BLOCK_BYTES);
  return archive;
}
