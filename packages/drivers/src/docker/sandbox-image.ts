import { ContainerError } from "../driver.ts";
import { type Engine, refusedBy } from "./engine.ts";

/** Raise the tag with any change to the program. */
export const SANDBOX_IMAGE = "slipway-sandbox:1";
export const SANDBOX_PROGRAM = "/pause";

const LOAD_ADDRESS = 0x400000n;
const ELF_HEADER_BYTES = 64;
const SEGMENT_HEADER_BYTES = 56;
const TAR_BLOCK_BYTES = 512;

/**
 * The whole program, as machine code, so that it needs no pull and no compiler. It ignores SIGCHLD, which has the
 * kernel reap the orphans of a shared process namespace, and then sleeps for ever.
 */
const PROGRAMS = new Map([
  [
    "amd64",
    {
      elfMachine: 62,
      code: [
        "6a00 6a00 6a00 6a01", // push 0, 0, 0, SIG_IGN
        "b80d000000", // mov eax, rt_sigaction
        "bf11000000", // mov edi, SIGCHLD
        "4889e6", // mov rsi, rsp
        "31d2", // xor edx, edx
        "41ba08000000", // mov r10d, 8
        "0f05", // syscall
        "b822000000", // sleep: mov eax, pause
        "0f05", // syscall
        "ebf7", // jmp sleep
      ],
    },
  ],
  [
    "arm64",
    {
      elfMachine: 183,
      code: [
        "200080d2", // mov x0, SIG_IGN
        "ff7fbfa9", // stp xzr, xzr, [sp, -16]!
        "e07fbfa9", // stp x0, xzr, [sp, -16]!
        "200280d2", // mov x0, SIGCHLD
        "e1030091", // mov x1, sp
        "020080d2", // mov x2, 0
        "030180d2", // mov x3, 8
        "c81080d2", // mov x8, rt_sigaction
        "010000d4", // svc 0
        "000080d2 010080d2 020080d2 030080d2", // sleep: mov x0 to x3, 0
        "280980d2", // mov x8, ppoll
        "010000d4", // svc 0
        "faffff17", // b sleep
      ],
    },
  ],
]);

export async function importSandboxImage(engine: Engine): Promise<void> {
  const file = tarOf(SANDBOX_PROGRAM.slice(1), sandboxProgram((await engine.facts()).architecture));
  const query = { fromSrc: "-", repo: SANDBOX_IMAGE };
  const reply = await engine.change({ method: "POST", path: "/images/create", query, file });
  if (reply.status >= 300) throw refusedBy(reply);
}

/** A static ELF executable of one segment. */
export function sandboxProgram(architecture: string): Buffer {
  const program = PROGRAMS.get(architecture);
  if (!program) throw new ContainerError(`containers cannot share a namespace on an engine for "${architecture}"`);
  const code = Buffer.from(program.code.join("").replaceAll(" ", ""), "hex");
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

/** An archive of one executable file that fits in a block. */
function tarOf(name: string, content: Buffer): Buffer {
  const archive = Buffer.alloc(4 * TAR_BLOCK_BYTES);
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
