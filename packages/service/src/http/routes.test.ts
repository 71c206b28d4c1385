import { authorizationFor } from "@slipway/aws-protocol";
import { expect, it } from "vitest";
import { z } from "zod";
import { createLog } from "../log.ts";
import { createFastify } from "./create-fastify.ts";
import { jsonRoutes } from "./routes.ts";

const count = z.strictObject({ count: z.coerce.number().int() });
const routes = jsonRoutes(
  {
    "GET /jobs/:id": async ({ param, scope }, context) => ({ id: param("id"), scope, context }),
    "GET /jobs": async ({ query }) => query(count),
    "POST /jobs": async ({ body }) => body(count),
  },
  "shared",
);
const server = createFastify({ log: createLog(), async guard() {} }).register(routes);
async function ask(method, url, body = "", headers = {}) {
  const response = await server.inject({ method, url, headers, body });
  if (response.statusCode !== 200) throw { status: response.statusCode, ...response.json() };
  return response.json();
}

it("gives a handler its decoded parameter, the caller's scope and the context", async () => {
  const scope = { account: "111122223333", region: "eu-west-1" };
  const answer = await ask("GET", "/jobs/a%2Fb%231?x", "", { authorization: authorizationFor(scope, "batch") });
  expect(answer).toEqual({ id: "a/b#1", scope, context: "shared" });
});

it("reads a query and a body through their schemas", async () => {
  expect(await ask("GET", "/jobs?count=3")).toEqual({ count: 3 });
  expect(await ask("POST", "/jobs", '\uFEFF{"count":4}')).toEqual({ count: 4 });
});

it.each([
  ["GET", "/jobs?count=x", "", 400, /^count: /],
  ["GET", "/jobs/%E0", "", 400, /not a valid url/],
  ["POST", "/jobs", "{", 400, /body is malformed/],
  ["GET", "/jobs/a/b", "", 404, /GET \/jobs\/a\/b/],
  ["DELETE", "/jobs", "", 404, /DELETE \/jobs/],
])("refuses %s %s %s", async (method, url, body, status, message) => {
  await expect(ask(method, url, body)).rejects.toMatchObject({ status, message: expect.stringMatching(message) });
});
