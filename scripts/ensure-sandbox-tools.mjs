// Installs what compiles the sandbox program, and runs its build for the other architecture. Run it under tsx.
import { installPrograms } from "../e2e/engine/programs.ts";

installPrograms({ "clang-19": "clang-19", "ld.lld-19": "lld-19", "qemu-aarch64": "qemu-user" });
