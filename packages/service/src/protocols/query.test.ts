import {
  AwsError,
  authorizationFor,
  createClient,
  errorResponse,
  guessProtocol,
  serviceUnavailable,
} from "@slipway/aws-protocol";
import { cloudFormationService } from "@slipway/aws-protocol/cloudformation";
import { ec2Service } from "@slipway/aws-protocol/ec2";
import { eventsService } from "@slipway/aws-protocol/events";
import { iamService } from "@slipway/aws-protocol/iam";
import { secretsManagerService } from "@slipway/aws-protocol/secretsmanager";
import { ssmService } from "@slipway/aws-protocol/ssm";
import { stsService } from "@slipway/aws-protocol/sts";
import fc from "fast-check";
import { expect, it } from "vitest";
import { endpointFor } from "../test-support/serve.ts";

const scope = { account: "000000000000", region: "us-east-1" };
const clientOf = (service, handlers) => createClient(service, endpointFor(service, handlers));
const post = (service, handlers, body, headers = {}) =>
  endpointFor(
    service,
    handlers,
  )({
    method: "POST",
    url: "/",
    headers: { authorization: authorizationFor(scope, service.signingName), ...headers },
    body: Buffer.from(body),
  });

it("carries any text there and back", async () => {
  const text = fc.oneof(fc.string({ unit: "grapheme" }), fc.constantFrom(" a\r\n\tb ", "]]>&amp;", "007", "a+b%20"));
  const call = clientOf(ec2Service, {
    createVpc: async ({ TagSpecifications }) => ({ Vpc: { Tags: TagSpecifications[0].Tags, IsDefault: false } }),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(fc.record({ Key: text, Value: text }), { minLength: 1, maxLength: 12 }), async (Tags) => {
      const output = await call(scope, "CreateVpc", { TagSpecifications: [{ Tags }] });
      expect(output).toEqual({ Vpc: { Tags, IsDefault: false } });
    }),
  );
});

it("reads lists, empty lists, numbers and switches, and writes timestamps", async () => {
  let seen;
  const createStack = async (input) => {
    seen = input;
    return { StackId: "a<b" };
  };
  const form = "StackName=s&Tags=&TimeoutInMinutes=5&DisableRollback=true&NotificationARNs.member.10=b";
  const { body } = await post(
    cloudFormationService,
    { createStack },
    `Action=CreateStack&${form}&NotificationARNs.member.2=a`,
  );
  expect(seen).toEqual({
    StackName: "s",
    Tags: [],
    TimeoutInMinutes: 5,
    DisableRollback: true,
    NotificationARNs: ["a", "b"],
  });
  expect(body).toContain("<CreateStackResult><StackId>a&lt;b</StackId></CreateStackResult>");
  const Stacks = [{ StackName: "s", CreationTime: 1_700_000_000.123, Outputs: [] }];
  const call = clientOf(cloudFormationService, { describeStacks: async () => ({ Stacks }) });
  expect(await call(scope, "DescribeStacks", {})).toEqual({ Stacks });
});

it.each([
  [iamService, "Action=GetRole", "<Code>ValidationError</Code>"],
  [iamService, "Action=ListRoles&MaxItems=many", "wrong type"],
  [iamService, "Action=CreateUser", "<Message>Slipway does not support the CreateUser operation.</Message>"],
  [ec2Service, "Action=RunInstances", "<Response><Errors><Error><Code>InvalidAction</Code>"],
])("refuses in XML: %#", async (service, form, text) => {
  const response = await post(service, { getRole: async () => ({}), listRoles: async () => ({}) }, form);
  expect(response).toMatchObject({ status: 400, body: expect.stringContaining(text) });
});

it("takes a call from a URL only if it is signed", async () => {
  const api = endpointFor(iamService, { listRoles: async () => ({ Roles: [] }) });
  const get = (headers) => api({ method: "GET", url: "/?Action=ListRoles", headers, body: Buffer.alloc(0) });
  expect(await get({ authorization: authorizationFor(scope, "iam") })).toMatchObject({ status: 200 });
  expect(await get({})).toMatchObject({ status: 404 });
});

it("refuses by name a JSON operation that was left out of the model", async () => {
  const { body } = await post(ssmService, {}, "{}", { "x-amz-target": "AmazonSSM.SendCommand" });
  expect(JSON.parse(body).message).toBe("Slipway does not support the SendCommand operation.");
});

it("gives the client a handler's error, and the host's", async () => {
  const getRole = () => Promise.reject(new AwsError("NoSuchEntity", "No <r>.", { status: 404 }));
  await expect(clientOf(iamService, { getRole })(scope, "GetRole", { RoleName: "r" })).rejects.toMatchObject({
    code: "NoSuchEntity",
    message: "No <r>.",
    status: 404,
  });
  const down = createClient(ec2Service, async (request) =>
    errorResponse(guessProtocol(request), serviceUnavailable("Starting.")),
  );
  await expect(down(scope, "DescribeVpcs", {})).rejects.toMatchObject({ status: 503, message: "Starting." });
});

it.each([cloudFormationService, ec2Service, eventsService, iamService, secretsManagerService, ssmService, stsService])(
  "has a schema for each of $signingName's operations",
  ({ model, schemaOf }) => {
    for (const { input } of Object.values(model.operations)) {
      if (input) expect(schemaOf(input).safeParse(7).success).toBe(false);
    }
  },
);

it("refuses a form with too many fields", async () => {
  const { status, body } = await post(ec2Service, { describeVpcs() {} }, `Action=DescribeVpcs${"&a.b=".repeat(5000)}`);
  expect([status, body]).toEqual([400, expect.stringContaining("5001 fields; the limit is 5000")]);
});

it("answers any form in well-formed XML, with a result or a client's error", async () => {
  const steps = "Tags member 1 0 -1 1e9 99999999999999999999 Key Value Parameters StackName TimeoutInMinutes __proto__";
  const name = fc.array(fc.constantFrom("", ...steps.split(" ")), { maxLength: 40 }).map((parts) => parts.join("."));
  const value = fc.oneof(
    fc.constantFrom("%", "%ff", "%00", "%ED%A0%80", "%EF%BF%BF", "<a>]]>", "1e999", "true"),
    fc.string({ unit: "binary" }),
  );
  const api = endpointFor(cloudFormationService, { createStack: async (input) => ({ StackId: input.StackName }) });
  const property = fc.asyncProperty(value, fc.array(fc.tuple(name, value)), async (stackName, fields) => {
    const form = ["Action=CreateStack", `StackName=${stackName}`, ...fields.map((field) => field.join("="))].join("&");
    const call = createClient(cloudFormationService, (request) => api({ ...request, body: Buffer.from(form) }));
    const outcome = await call(scope, "CreateStack", {}).then(
      ({ StackId }) => typeof StackId,
      ({ code }) => code,
    );
    expect(["string", "ValidationError"]).toContain(outcome);
  });
  await fc.assert(property, { numRuns: 100 * Number(process.env.FUZZ_ROUNDS ?? 3) });
});
