import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** An API server with pods and no nodes: a test says what becomes of each pod. */
export class FakeCluster {
  /** For `KUBECONFIG`. */
  configFile;
  pods = new Map();
  secrets = new Map();
  /** Method and path of each call. */
  calls = [];
  /** Gives `[status, body, headers]` to answer a call in the server's place. */
  intercept = (_call) => undefined;
  #version = 0;
  #watches = new Set();

  static async start() {
    const cluster = new FakeCluster();
    const server = createServer((request, response) => cluster.#serve(request, response)).listen(0, "127.0.0.1");
    await once(server, "listening");
    const folder = mkdtempSync(join(tmpdir(), "slipway-kube-"));
    const address = { server: `http://127.0.0.1:${server.address().port}`, "insecure-skip-tls-verify": true };
    const config = {
      clusters: [{ name: "fake", cluster: address }],
      users: [{ name: "fake", user: {} }],
      contexts: [{ name: "fake", context: { cluster: "fake", user: "fake", namespace: "jobs" } }],
      "current-context": "fake",
    };
    cluster.configFile = join(folder, "config");
    writeFileSync(cluster.configFile, JSON.stringify(config));
    onTestFinished(() => {
      server.close().closeAllConnections();
      rmSync(folder, { recursive: true });
    });
    return cluster;
  }

  /** Changes a pod as its node would. */
  update(pod, change, { silently = false } = {}) {
    for (const part of ["metadata", "spec", "status"]) Object.assign(pod[part], change[part]);
    pod.metadata.resourceVersion = String(++this.#version);
    if (!silently) this.#send({ type: "MODIFIED", object: pod });
  }

  expireWatches() {
    this.#send({ type: "ERROR", object: { code: 410, message: "too old resource version" } });
  }

  get watchCount() {
    return this.#watches.size;
  }

  #send(event) {
    for (const watch of this.#watches) watch.write(`${JSON.stringify(event)}\n`);
  }

  async #serve(request, response) {
    const { pathname, searchParams } = new URL(request.url, "http://fake");
    const call = `${request.method} ${pathname.replace("/api/v1/namespaces/jobs/", "")}`;
    const body = JSON.parse((await text(request)) || "{}");
    this.calls.push(call);
    if (searchParams.has("watch")) {
      this.#watches.add(response.on("close", () => this.#watches.delete(response)));
      response.flushHeaders();
      const since = Number(searchParams.get("resourceVersion"));
      const missed = [...this.pods.values()].filter(({ metadata }) => metadata.resourceVersion > since);
      for (const object of missed) this.#send({ type: "MODIFIED", object });
      return;
    }
    const [status, answer, headers] = this.intercept(call) ?? this.#answer(call, body);
    response.writeHead(status, headers).end(typeof answer === "string" ? answer : JSON.stringify(answer));
  }

  #answer(call, body) {
    const [method, kind, name = body.metadata?.name] = call.split(/[ /]/);
    const objects = this[kind] ?? new Map();
    const object = objects.get(name);
    if (!name) return [200, { metadata: { resourceVersion: String(this.#version) }, items: [...objects.values()] }];
    if (method === "POST" && object) return [409, { message: "already exists", reason: "AlreadyExists" }];
    if (method === "POST") {
      objects.set(name, Object.assign(body, { status: {} }));
      if (kind === "pods")
        this.update(body, { metadata: { generation: 1, creationTimestamp: "2030-01-01T00:00:00Z" } });
      return [201, body];
    }
    if (!object) return [404, { message: "not found" }];
    if (kind !== "pods" && method === "DELETE") objects.delete(name);
    else if (method === "DELETE") this.update(object, { metadata: { deletionTimestamp: "2030-01-01T00:01:00Z" } });
    else if (method === "PATCH") this.#patch(object, body);
    return [200, object];
  }

  #patch(pod, { metadata, spec: { containers = [], ...spec } = {} }) {
    for (const { name, image } of containers) pod.spec.containers.find((each) => each.name === name).image = image;
    this.update(pod, { spec });
    if (!metadata?.["$deleteFromPrimitiveList/finalizers"]) return;
    this.pods.delete(pod.metadata.name);
    this.#send({ type: "DELETED", object: pod });
  }
}
