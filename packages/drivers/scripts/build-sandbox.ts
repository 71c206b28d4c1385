// Compiles the sandbox program for both architectures: beside its source, or into the folder given.
import { execFileSync } from "node:child_process";
import { join, resolve } from "node:path";

/** Another version gives other bytes. Debian and Ubuntu have this one as the packages clang-19 and lld-19. */
const LLVM_VERSION = 19;
const TARGETS = { amd64: "x86_64-linux-gnu", arm64: "aarch64-linux-gnu" };

const COMPILE = "-std=c11 -Oz -Wall -Wextra -Werror -ffreestanding -fno-pic -fno-stack-protector";
const LINK = `-fuse-ld=lld-${LLVM_VERSION} -nostdlib -static -s -Wl,--build-id=none,--script=pause.ld`;

const source = join(import.meta.dirname, "../src/docker/sandbox-program");
const destination = resolve(process.argv[2] ?? source);

for (const [architecture, target] of Object.entries(TARGETS)) {
  const output = join(destination, `pause-${architecture}`);
  const args = [`--target=${target}`, ...COMPILE.split(" "), ...LINK.split(" "), "pause.c", "-o", output];
  execFileSync(`clang-${LLVM_VERSION}`, args, { cwd: source, stdio: "inherit" });
}
