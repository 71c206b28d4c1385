import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { ElasticLoadBalancingV2 } from "@aws-sdk/client-elastic-load-balancing-v2";
import { startSlipway } from "../demo/temporary-slipway.ts";
import { findProgram } from "../engine/programs.ts";
import { freePort } from "../support/free-port.ts";
import { rateOf } from "./http-load.ts";
import { compared, type Measurement, type Row, sample } from "./measurement.ts";
import { residentMb } from "./process-usage.ts";

const ROUNDS_PER_SAMPLE = 6;
const CALLS_PER_SAMPLE = 10_000;
const CALL = { path: "/", headers: {}, body: "{}" };
const LARGE_BODY_BYTES = 2 ** 30;
const STALL_MS = 2_000;

const running = (child: ChildProcess, port: number) => ({ port, [Symbol.dispose]: () => void child.kill() });
const urlOf = ({ port }: { port: number }) => `http://127.0.0.1:${port}`;

async function startNode(...args: string[]) {
  const program = fileURLToPath(new URL("bare-proxy.ts", import.meta.url));
  const child = spawn(process.execPath, [...process.execArgv, program, ...args], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  return running(child, Number(String(await once(child.stdout, "data"))));
}

async function nginxRow(targetPort: number, samples: number): Promise<Row> {
  const name = "  nginx, with one worker";
  const program = findProgram("nginx");
  if (!program) return { name, notRun: "nginx is not on PATH" };
  const [folder, port] = [mkdtempSync(join(tmpdir(), "slipway-nginx-")), await freePort()];
  const paths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`);
  writeFileSync(
    join(folder, "nginx.conf"),
    `daemon off; master_process off; pid pid; error_log stderr; events {}
    http { access_log off; keepalive_requests 1000000; ${paths.join(" ")}
      upstream target { server 127.0.0.1:${targetPort}; keepalive 64; }
      server { listen 127.0.0.1:${port};
        location / { proxy_pass http://target; proxy_http_version 1.1; proxy_set_header Connection ""; } } }`,
  );
  using nginx = running(spawn(program, ["-p", folder, "-c", "nginx.conf"], { stdio: "ignore" }), port);
  try {
    await sleep(500);
    return {
      name,
      unit: "a second",
      samples: await sample(samples, () => rateOf(urlOf(nginx), CALL, CALLS_PER_SAMPLE)),
    };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

async function balancerBefore(endpoint: string, Port: number) {
  const credentials = { accessKeyId: "test", secretAccessKey: "test" };
  const elb = new ElasticLoadBalancingV2({ endpoint, region: "us-east-1", credentials });
  const { LoadBalancers = [] } = await elb.createLoadBalancer({ Name: "bench", Subnets: ["subnet-1", "subnet-2"] });
  const group = { Name: "bench", Protocol: "HTTP", Port, VpcId: "vpc-1", TargetType: "ip" } as const;
  const TargetGroupArn = (await elb.createTargetGroup(group)).TargetGroups?.[0]?.TargetGroupArn;
  const { LoadBalancerArn, DNSName = "" } = LoadBalancers[0] ?? {};
  await elb.createListener({
    LoadBalancerArn,
    Protocol: "HTTP",
    Port: 80,
    DefaultActions: [{ Type: "forward", TargetGroupArn }],
  });
  await elb.registerTargets({ TargetGroupArn, Targets: [{ Id: "127.0.0.1" }] });
  const balancer = { port: Number(DNSName.split(":")[1]) };
  while (!(await fetch(urlOf(balancer))).ok) await sleep(50);
  return balancer;
}

/** A client stalls on an endless answer, and then reads a gigabyte of it. */
async function growthMb(url: string, pid: number) {
  const before = residentMb(pid);
  const [answer] = await once(get(`${url}/endless`), "response");
  await sleep(STALL_MS);
  const stalled = residentMb(pid) - before;
  let bytes = 0;
  for await (const chunk of answer) {
    bytes += chunk.length;
    if (bytes > LARGE_BODY_BYTES) break;
  }
  return { stalled, large: residentMb(pid) - before };
}

export const balancerRate: Measurement = async ({ rounds }) => {
  const samples = Math.ceil(rounds / ROUNDS_PER_SAMPLE);
  await using slipway = await startSlipway("process");
  using target = await startNode();
  using bare = await startNode(String(target.port));
  const url = urlOf(await balancerBefore(slipway.url, target.port));
  const pairs = await sample(samples, async () => ({
    ours: await rateOf(url, CALL, CALLS_PER_SAMPLE),
    baseline: await rateOf(urlOf(bare), CALL, CALLS_PER_SAMPLE),
  }));
  const { stalled, large } = await growthMb(url, slipway.pid);
  const name = "Requests through a load balancer";
  return [
    ...compared(pairs, { name, baseline: "a bare Node proxy", unit: "a second", target: 0.7, atLeast: true }),
    await nginxRow(target.port, samples),
    { name: "  memory gained by a stalled client", unit: "MB", samples: [stalled], target: 16 },
    { name: "  memory gained by a body of 1 GiB", unit: "MB", samples: [large], target: 100 },
  ];
};
