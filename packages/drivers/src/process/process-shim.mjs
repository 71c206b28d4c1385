// Runs one container's command and records its output and its end, whether or not Slipway is still there.
// Usage: node process-shim.mjs FOLDER, with a pipe on descriptor 3 that is closed once the start is settled.
// The files are described in container-folder.ts and output-reader.ts. This file is copied as it is, so it imports
// only Node's own modules, and by a call that skips the costly loading of all their named exports.
const { execFileSync, spawn } = process.getBuiltinModule("node:child_process");
const { once } = process.getBuiltinModule("node:events");
const fs = process.getBuiltinModule("node:fs");
const { Socket } = process.getBuiltinModule("node:net");
const { signals } = process.getBuiltinModule("node:os").constants;
const { isMainThread, parentPort, Worker, workerData } = process.getBuiltinModule("node:worker_threads");

const STARTER_FD = 3;
const HEADER_BYTES = 13;
/** Many, since a read that resumes goes through its segment from the start. */
const SEGMENTS_KEPT = 32;
const MAX_FRAME_BYTES = 65_536;
/** The most that Linux lets a pipe hold. */
const MAX_PIPE_BYTES = 1_048_576;
/** Places among the fields that follow the program's name in /proc/PID/stat. */
const STAT = { state: 0, threads: 17, startTime: 19, waitStatus: 49 };

/** The working directory, which still leads there if the data folder is moved. */
const folder = ".";

/** Makes a file appear whole, or throws if it exists. */
function publish(name, value, { flush }) {
  const draft = `${folder}/${name}.${process.pid}`;
  fs.writeFileSync(draft, JSON.stringify(value), { flush });
  try {
    fs.linkSync(draft, `${folder}/${name}`);
  } finally {
    fs.unlinkSync(draft);
  }
}

const statOf = (pid) => fs.readFileSync(`/proc/${pid}/stat`, "latin1").split(") ").at(-1).split(" ");

/** Must agree with `observe` in host-processes.ts. */
function handleOf(pid) {
  if (process.platform !== "linux") {
    const started = execFileSync("/bin/ps", ["-o", "lstart=", "-p", `${pid}`], { env: { TZ: "UTC" } });
    return { pid, startTime: `${started}`.trim() };
  }
  const ticks = statOf(pid)[STAT.startTime];
  return { pid, startTime: `${fs.readFileSync("/proc/sys/kernel/random/boot_id", "latin1").trim()}/${ticks}` };
}

/** Only the shim that gets the claim may run the command. It is synced, so that not even a power cut frees it. */
function claim() {
  publish("claim.json", { shim: handleOf(process.pid), startedAtMs: Date.now() }, { flush: true });
  const fd = fs.openSync(folder, "r");
  fs.fsyncSync(fd);
  fs.closeSync(fd);
}

function finish(outcome) {
  publish("outcome.json", outcome, { flush: true });
  announce();
  process.exit(0);
}

/** Wakes whoever watches the parent folder. */
function announce() {
  fs.utimesSync(folder, new Date(), new Date());
}

function killGroupOf(child) {
  try {
    process.kill(-child.pid, "SIGKILL");
  } catch {
    // Nothing is left of it.
  }
}

function passes({ command: [file, ...args], timeoutMs }, surroundings) {
  return new Promise((resolve) => {
    const check = spawn(file, args, { ...surroundings, stdio: "ignore" });
    const kill = () => killGroupOf(check);
    const timer = setTimeout(kill, timeoutMs);
    const end = (code) => {
      clearTimeout(timer);
      process.off("exit", kill);
      kill();
      resolve(code === 0);
    };
    process.on("exit", kill);
    check.on("exit", end).on("error", end);
  }).catch(() => false);
}

/** By Docker's rules. */
async function watchHealth(check, surroundings) {
  const startedAtMs = performance.now();
  let health;
  let failures = 0;
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, check.intervalMs));
    const counts = health !== undefined || performance.now() - startedAtMs >= check.startPeriodMs;
    const passed = await passes(check, surroundings);
    failures = passed ? 0 : failures + Number(counts);
    const verdict = passed ? "HEALTHY" : failures >= check.retries ? "UNHEALTHY" : health;
    if (verdict === health) continue;
    health = verdict;
    fs.writeFileSync(`${folder}/health.draft`, JSON.stringify(health));
    fs.renameSync(`${folder}/health.draft`, `${folder}/health.json`);
    announce();
  }
}

function openOutput(maxLogBytes) {
  const segmentBytes = Math.max(Math.floor(maxLogBytes / SEGMENTS_KEPT), HEADER_BYTES + 1);
  const frameBytes = Math.min(MAX_FRAME_BYTES, segmentBytes - HEADER_BYTES);
  const segments = [];
  let fd;
  let freeBytes = 0;
  let timeNs = 0n;

  function rotate() {
    if (fd !== undefined) fs.closeSync(fd);
    if (segments.length === SEGMENTS_KEPT) fs.unlinkSync(segments.shift());
    segments.push(`${folder}/output-${timeNs}`);
    fd = fs.openSync(segments.at(-1), "ax");
    freeBytes = segmentBytes;
  }

  function writeFrame(channel, data) {
    const nowNs = BigInt(Date.now()) * 1_000_000n;
    timeNs = nowNs > timeNs ? nowNs : timeNs + 1n;
    const frame = Buffer.allocUnsafe(HEADER_BYTES + data.length);
    frame.writeUInt8(channel, 0);
    frame.writeBigUInt64BE(timeNs, 1);
    frame.writeUInt32BE(data.length, 9);
    data.copy(frame, HEADER_BYTES);
    if (frame.length > freeBytes) rotate();
    // A write that blocks holds the command back, so output never piles up in memory.
    fs.writeFileSync(fd, frame);
    freeBytes -= frame.length;
  }

  return {
    write(channel, data) {
      for (let at = 0; at < data.length; at += frameBytes) writeFrame(channel, data.subarray(at, at + frameBytes));
    },
    sync() {
      if (fd !== undefined) fs.fdatasyncSync(fd);
    },
  };
}

/** Node's own "pipes" are sockets, on which `echo > /dev/stderr` fails under Linux. */
function openPipes() {
  const paths = [`${folder}/stdout`, `${folder}/stderr`];
  execFileSync("mkfifo", paths, { stdio: "ignore" });
  return paths.map((path, index) => {
    const readFd = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    // Held open to the end: the reader then never closes its descriptor, which `drain` needs.
    const writeFd = fs.openSync(path, fs.constants.O_WRONLY);
    fs.unlinkSync(path);
    return { channel: index + 1, readFd, writeFd };
  });
}

/** Takes what the pipe holds, without waiting for a process that left the group and may write for ever. */
function drain({ channel, readFd }, output) {
  const buffer = Buffer.allocUnsafe(MAX_FRAME_BYTES);
  for (let total = 0; total < MAX_PIPE_BYTES; ) {
    let length = 0;
    try {
      length = fs.readSync(readFd, buffer);
    } catch (error) {
      if (error.code !== "EAGAIN") throw error;
    }
    if (length === 0) return;
    output.write(channel, buffer.subarray(0, length));
    total += length;
  }
}

/** In Docker's words. Node's own message is left out, since it can quote a secret from the environment. */
function failToStart(file, { code }) {
  const causes = {
    ENOENT: file.includes("/") ? `stat ${file}: no such file or directory` : "executable file not found in $PATH",
    ENOTDIR: `stat ${file}: not a directory`,
    EACCES: "permission denied",
    ENOEXEC: "exec format error",
    E2BIG: "argument list too long",
    ERR_INVALID_ARG_VALUE: "invalid argument",
  };
  finish({ status: "failed", reason: `exec: ${JSON.stringify(file)}: ${causes[code] ?? code}` });
}

/**
 * Node reports death by a real-time signal as exit code 0, and reaps a child as soon as its event loop turns.
 * So this thread, whose loop stands still until `mayReap` is set, is the command's parent. Meanwhile the main thread
 * can read the true status from the zombie.
 */
function parentTheCommand({ file, args, options }, mayReap) {
  const report = ({ code }) => parentPort.postMessage({ error: { code } });
  let command;
  try {
    command = spawn(file, args, options);
  } catch (error) {
    return report(error);
  }
  if (command.pid === undefined) return command.on("error", report);
  command.on("exit", (code, signal) => parentPort.postMessage(code ?? 128 + signals[signal]));
  parentPort.postMessage({ pid: command.pid });
  Atomics.wait(mayReap, 0, 0);
}

/** Resolves when the process has ended, with the signal that killed it or 0. Only Linux has real-time signals. */
function fatalSignalOf(pid) {
  if (process.platform !== "linux") return Promise.resolve(0);
  return new Promise((resolve) => {
    function look() {
      const fields = statOf(pid);
      // A process whose first thread has ended looks like a zombie while its others run.
      if (fields[STAT.state] !== "Z" || Number(fields[STAT.threads]) > 1) return;
      process.off("SIGCHLD", look);
      resolve(Number(fields[STAT.waitStatus]) & 0x7f);
    }
    process.on("SIGCHLD", look);
    look();
  });
}

async function exitCodeOf(command, { thread, mayReap }) {
  const signal = await fatalSignalOf(command.pid);
  Atomics.store(mayReap, 0, 1);
  Atomics.notify(mayReap, 0);
  const [exitCode] = await once(thread, "message");
  return signal ? 128 + signal : exitCode;
}

async function supervise(command, parent, pipes, output) {
  let groupKilled = false;
  function killGroup() {
    if (groupKilled) return;
    groupKilled = true;
    killGroupOf(command);
  }
  // A shim that cannot go on, say on a full disk, takes the command with it and records no outcome.
  process.on("exit", killGroup);
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, () => process.exit(1));

  publish("command.json", handleOf(command.pid), { flush: false });
  fs.closeSync(STARTER_FD);

  for (const { channel, readFd } of pipes) {
    new Socket({ fd: readFd, writable: false }).on("data", (data) => output.write(channel, data));
  }
  const exitCode = await exitCodeOf(command, parent);
  const finishedAtMs = Date.now();
  killGroup();
  for (const pipe of pipes) drain(pipe, output);
  output.sync();
  finish({ status: "exited", exitCode, finishedAtMs });
}

async function run() {
  process.chdir(process.argv[2]);
  // First, so that it boots while the claim is synced.
  const mayReap = new Int32Array(new SharedArrayBuffer(4));
  const thread = new Worker(new URL(import.meta.url), { workerData: mayReap });
  claim();
  // Read after the claim: a removal deletes this file before it deletes its own claim.
  const { argv, environment, cwd, healthCheck, maxLogBytes } = JSON.parse(
    fs.readFileSync(`${folder}/container.json`, "utf8"),
  );
  const [file, ...args] = argv;
  if (file === undefined) return finish({ status: "failed", reason: "no command specified" });

  const surroundings = { cwd, env: environment, detached: true };
  let pipes;
  try {
    fs.mkdirSync(cwd, { recursive: true });
    pipes = openPipes();
  } catch (error) {
    return finish({ status: "failed", reason: error.message });
  }
  const stdio = ["ignore", ...pipes.map((pipe) => pipe.writeFd)];
  thread.postMessage({ file, args, options: { ...surroundings, stdio } });
  const [command] = await once(thread, "message");
  if (command.error) return failToStart(file, command.error);
  void supervise(command, { thread, mayReap }, pipes, openOutput(maxLogBytes));
  if (healthCheck) void watchHealth(healthCheck, surroundings);
}

if (isMainThread) await run();
else parentPort.once("message", (request) => parentTheCommand(request, workerData));
