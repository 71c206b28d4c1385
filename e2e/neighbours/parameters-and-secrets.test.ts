import { SecretsManager } from "@aws-sdk/client-secrets-manager";
import { paginateGetParametersByPath, SSM } from "@aws-sdk/client-ssm";
import { beforeAll, describe, expect, it } from "vitest";
import { connect, refusal } from "../support/clients.ts";
import { useSlipway } from "../support/slipway.ts";

const slipway = useSlipway();
let ssm;
let secrets;
beforeAll(() => {
  ssm = connect(SSM, slipway);
  secrets = connect(SecretsManager, slipway);
});

const codeOf = async (call) => (await refusal(call)).name;

describe.concurrent("a parameter", () => {
  const put = (Name, Value, more) => ssm.putParameter({ Name, Value, Type: "String", ...more });
  const read = async (Name, more) => (await ssm.getParameter({ Name, ...more })).Parameter.Value;

  it("is refused if its name is malformed, or its value nests another", async () => {
    expect(await codeOf(read("/a//b"))).toBe("ValidationException");
    expect(await codeOf(put("/nested", "{{ssm:/other}}"))).toBe("ValidationException");
    await put("/listed", "1,2", { Type: "StringList", AllowedPattern: "\\d" });
  });

  it("stands for a secret under /aws/reference/secretsmanager/", async () => {
    await secrets.createSecret({ Name: "by/reference", SecretString: "one" });
    await secrets.putSecretValue({ SecretId: "by/reference", SecretString: "two" });
    const name = "/aws/reference/secretsmanager/by/reference";
    const decrypted = { WithDecryption: true };
    expect([await read(name, decrypted), await read(`${name}:AWSPREVIOUS`, decrypted)]).toEqual(["two", "one"]);
    expect(await codeOf(read(name))).toBe("ValidationException");
    expect(await codeOf(read(`${name}-not`, decrypted))).toBe("ParameterNotFound");
    expect(await secrets.describeSecret({ SecretId: "by/reference" })).not.toHaveProperty("Tags");
  });

  it("is read by name, ARN, version and label, in its own region only", async () => {
    await put("/app/url", "one");
    expect(await codeOf(put("/app/url", "two"))).toBe("ParameterAlreadyExists");
    expect((await put("/app/url", "twö", { Overwrite: true })).Version).toBe(2);
    await ssm.labelParameterVersion({ Name: "/app/url", ParameterVersion: 1, Labels: ["old"] });
    const arn = "arn:aws:ssm:us-east-1:000000000000:parameter/app/url";
    const values = await Promise.all(["/app/url", arn, `${arn}:1`, "/app/url:old"].map((name) => read(name)));
    expect(values).toEqual(["twö", "twö", "one", "one"]);
    expect(await ssm.getParameters({ Names: [arn, "/app/none", "/app/url:9"] })).toMatchObject({
      Parameters: [{ Name: "/app/url", ARN: arn, Version: 2 }],
      InvalidParameters: ["/app/none", "/app/url:9"],
    });
    const elsewhere = connect(SSM, slipway, { region: "eu-west-1" });
    expect(await codeOf(elsewhere.getParameter({ Name: "/app/url" }))).toBe("ParameterNotFound");
  });

  it("hides a SecureString unless asked to decrypt it", async () => {
    await put("token", "hunter2", { Type: "SecureString" });
    expect(await read("token")).not.toContain("hunter2");
    expect(await read("/token", { WithDecryption: true })).toBe("hunter2");
  });

  it("keeps its last 100 versions, and none after it is deleted", async () => {
    for (let n = 1; n <= 102; n++) await put("busy", `${n}`, { Overwrite: true });
    expect((await ssm.getParameterHistory({ Name: "busy" })).Parameters[0]).toMatchObject({ Version: 3, Value: "3" });
    await ssm.deleteParameter({ Name: "busy" });
    await put("busy", "again");
    expect(await codeOf(read("busy:50"))).toBe("ParameterVersionNotFound");
  });

  it("is listed by path, page by page, and by tag", async () => {
    await Promise.all(["/p/a", "/p/b", "/p/c/d", "/pq/e"].map((name) => put(name, "v")));
    const under = async (Recursive) => {
      const names = [];
      for await (const page of paginateGetParametersByPath({ client: ssm, pageSize: 1 }, { Path: "/p", Recursive })) {
        names.push(...page.Parameters.map(({ Name }) => Name));
      }
      return names;
    };
    expect(await under(false)).toEqual(["/p/a", "/p/b"]);
    expect(await under(true)).toEqual(["/p/a", "/p/b", "/p/c/d"]);
    await ssm.addTagsToResource({
      ResourceType: "Parameter",
      ResourceId: "/p/b",
      Tags: [{ Key: "__proto__", Value: "x" }],
    });
    const { Parameters } = await ssm.describeParameters({
      ParameterFilters: [{ Key: "tag:__proto__", Values: ["x"] }],
    });
    expect(Parameters).toMatchObject([{ Name: "/p/b", Tier: "Standard" }]);
  });

  it.each([
    ["a/b", "v", {}, "ValidationException"],
    ["/aws/x", "v", {}, "ValidationException"],
    ["big", "v".repeat(4097), {}, "ValidationException"],
    ["digits", "x", { AllowedPattern: "\\d+" }, "ParameterPatternMismatchException"],
    ["endless", `${"a".repeat(60)}!`, { AllowedPattern: "(a+)+" }, "InvalidAllowedPatternException"],
  ])("%s is refused and not stored", async (name, value, more, code) => {
    expect(await codeOf(put(name, value, more))).toBe(code);
    expect(await codeOf(read(name))).toBe("ParameterNotFound");
  });
});

describe.concurrent("a secret", () => {
  const read = async (SecretId, more) => (await secrets.getSecretValue({ SecretId, ...more })).SecretString;

  it("moves its stages as values are put", async () => {
    const first = await secrets.createSecret({ Name: "db", SecretString: "one" });
    const again = { SecretId: "db", SecretString: "two", ClientRequestToken: "t".repeat(32) };
    await secrets.putSecretValue(again);
    await secrets.putSecretValue(again);
    expect(await codeOf(secrets.putSecretValue({ ...again, SecretString: "x" }))).toBe("ResourceExistsException");
    expect(await read(first.ARN)).toBe("two");
    expect(await read(first.ARN.slice(0, -7), { VersionStage: "AWSPREVIOUS" })).toBe("one");
    const back = { SecretId: "db", VersionStage: "AWSCURRENT", MoveToVersionId: first.VersionId };
    expect(await codeOf(secrets.updateSecretVersionStage(back))).toBe("InvalidParameterException");
    await secrets.updateSecretVersionStage({ ...back, RemoveFromVersionId: again.ClientRequestToken });
    expect((await secrets.describeSecret({ SecretId: "db" })).VersionIdsToStages).toEqual({
      [first.VersionId]: ["AWSCURRENT"],
      [again.ClientRequestToken]: ["AWSPREVIOUS"],
    });
  });

  it("can be restored until it is deleted by force", async () => {
    const bytes = Uint8Array.from([0, 255, 7]);
    const { ARN } = await secrets.createSecret({ Name: "key", SecretBinary: bytes });
    await secrets.deleteSecret({ SecretId: "key" });
    expect(await codeOf(read("key"))).toBe("InvalidRequestException");
    expect(await codeOf(secrets.createSecret({ Name: "key" }))).toBe("InvalidRequestException");
    await secrets.restoreSecret({ SecretId: "key" });
    expect([...(await secrets.getSecretValue({ SecretId: "key" })).SecretBinary]).toEqual([...bytes]);
    await secrets.deleteSecret({ SecretId: "key", ForceDeleteWithoutRecovery: true });
    await secrets.createSecret({ Name: "key", SecretString: "new" });
    expect(await codeOf(read(ARN))).toBe("ResourceNotFoundException");
  });

  it("is found by Dagster's filter", async () => {
    await secrets.createSecret({ Name: "tagged", SecretString: "v", Tags: [{ Key: "dagster", Value: "" }] });
    const Filters = [{ Key: "tag-key", Values: ["dagster"] }];
    expect((await secrets.listSecrets({ Filters })).SecretList).toMatchObject([{ Name: "tagged" }]);
    expect((await secrets.batchGetSecretValue({ Filters })).SecretValues).toMatchObject([{ SecretString: "v" }]);
  });

  it("is not repeated by the error that refuses it", async () => {
    const { message } = await refusal(secrets.createSecret({ Name: "huge", SecretString: "hunter2".repeat(10_000) }));
    expect(message).toContain("less than or equal to 65536");
    expect(message).not.toContain("hunter2");
  });

  it("can be a random password with each kind of character", async () => {
    const { RandomPassword } = await secrets.getRandomPassword({ PasswordLength: 3, ExcludePunctuation: true });
    expect([...RandomPassword].sort().join("")).toMatch(/^\d[A-Z][a-z]$/);
  });
});
