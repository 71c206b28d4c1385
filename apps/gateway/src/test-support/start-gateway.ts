import { once } from "node:events";
import { createServer, request as httpRequest } from "node:http";
import { text } from "node:stream/consumers";
import { authorizationFor, batchService, ecsService, logsService } from "@slipway/aws-protocol";
import { stsService } from "@slipway/aws-protocol/sts";
import { readSettings } from "@slipway/config";
import { createLog, startServer } from "@slipway/service";
import { onTestFinished } from "vitest";
import { createGateway } from "../index.ts";

export const signedFor = (service) => ({ authorization: authorizationFor({ account: "a", region: "r" }, service) });

const appOf = (name, service, more) => ({
  name,
  port: 1,
  services: [
    {
      name,
      signingName: service.signingName,
      targetPrefix: service.model.targetPrefix,
      api: async () => service,
      ...more,
    },
  ],
});
const APPS = [
  appOf("ecs", ecsService, { faultKinds: ["spot"] }),
  appOf("batch", batchService, { pathPrefix: "/v1/" }),
  appOf("logs", logsService),
  appOf("sts", stsService, { canGoUpstream: true }),
];

export async function serve(handle) {
  const server = createServer(handle);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** A gateway before mock apps. Each gives its entry in `answers`, or hangs up. `asked` has what they were sent. */
export async function startGateway(flags = {}, answers = {}) {
  const asked = [];
  const mock = (app) => async (request, response) => {
    asked.push({ app, method: request.method, url: request.url, headers: request.headers, body: await text(request) });
    if (answers[app]) response.writeHead(answers[app].status).end(answers[app].body);
    else response.destroy();
  };
  const urls = await Promise.all(APPS.map(async ({ name }) => [`${name}Url`, await serve(mock(name))]));
  const settings = readSettings({ port: "0", ...Object.fromEntries(urls), ...flags }, {}, {}, APPS);
  const { url, stop } = await startServer({ apps: APPS, runs: [], createGateway }, settings, createLog());
  onTestFinished(stop);
  const open = (options) => httpRequest(url, { method: "PUT", headers: signedFor("s3"), ...options });
  async function send(options, body) {
    const [response] = await once(open(options).end(body), "response");
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  }
  return { url, asked, open, send };
}
