import { runInNewContext } from "node:vm";
import { enforce, parseJson, type Rule, refusal, type Ssm } from "@slipway/aws-protocol";
import { ssmService } from "@slipway/aws-protocol/ssm";
import { invalid, type Version } from "./parameter.ts";

const MOST_BYTES = { Standard: 4096, Advanced: 8192 };
const DATA_TYPES = ["text", "aws:ec2:image", "aws:ssm:integration"];
const MATCH_WITHIN_MS = 1_000;
const MATCH = "expression.test(value) || items.every((item) => expression.test(item))";

const RULES: Rule<Ssm.PutParameterRequest & { DataType: string }>[] = [
  {
    evidence: "cdk-preflight parameter-value",
    refuses: ({ Value }) => !Value && "The parameter value must have length greater than or equal to 1.",
  },
  {
    evidence: "API reference; cdk-preflight parameter-value",
    refuses: ({ Value, Type }) =>
      Type !== "SecureString" &&
      /\{\{[\w\s./:-]*\}\}/.test(Value) &&
      `Parameter value can't nest another parameter. Do not use "{{}}" in the value.`,
  },
  {
    evidence: "API reference",
    refuses: ({ DataType }) =>
      !DATA_TYPES.includes(DataType) && `The following data type is not supported: ${DataType}`,
  },
  {
    evidence: "cdk-preflight parameter-value",
    refuses: ({ DataType, Type }) =>
      DataType === "aws:ec2:image" &&
      Type !== "String" &&
      `The aws:ec2:image data type is not supported for the following input type: ${Type}`,
  },
  {
    evidence: "API reference",
    refuses: ({ KeyId, Type }) =>
      KeyId && Type !== "SecureString" && "KeyId is required for SecureString type parameter only.",
  },
];

/** What a put makes of the version before it. No error here repeats the value. */
export function nextVersion(before: Version | undefined, input: Ssm.PutParameterRequest, nowMs: number): Version {
  const { Value: value, Type: type = before?.type, DataType: dataType = before?.dataType ?? "text" } = input;
  if (!type) throw invalid("A parameter type is required when you create a parameter.");
  enforce(RULES, { ...input, Type: type, DataType: dataType }, invalid);
  if (input.Policies && JSON.stringify(parseJson(input.Policies)) !== "[]") {
    throw ssmService.notBuilt("Slipway does not support parameter policies.");
  }
  const allowedPattern = input.AllowedPattern ?? before?.allowedPattern;
  if (allowedPattern) checkPattern(allowedPattern, value, type === "StringList" ? value.split(",") : [value]);
  return {
    number: (before?.number ?? 0) + 1,
    type,
    value,
    dataType,
    tier: tierFor(Buffer.byteLength(value), input.Tier, before?.tier),
    description: input.Description ?? before?.description,
    keyId: type === "SecureString" ? (input.KeyId ?? "alias/aws/ssm") : undefined,
    allowedPattern: allowedPattern || undefined,
    modifiedAtMs: nowMs,
  };
}

function tierFor(bytes: number, asked: Ssm.ParameterTier | undefined, had: Version["tier"] | undefined) {
  if (asked === "Standard" && had === "Advanced") {
    throw invalid("This parameter uses the advanced-parameter tier. You can't downgrade it to the standard tier.");
  }
  const outgrown = asked === "Intelligent-Tiering" && bytes > MOST_BYTES.Standard;
  const tier = asked === "Advanced" || had === "Advanced" || outgrown ? "Advanced" : "Standard";
  if (bytes > MOST_BYTES[tier]) {
    throw invalid(`${tier} tier parameters support a maximum parameter value of ${MOST_BYTES[tier]} characters.`);
  }
  return tier;
}

/** A list passes as a whole, or by each of its items. */
function checkPattern(pattern: string, value: string, items: string[]): void {
  let matches: unknown;
  try {
    // The timeout is what stops a pattern that backtracks without end.
    const expression = new RegExp(`^(?:${pattern})$`);
    matches = runInNewContext(MATCH, { expression, value, items }, { timeout: MATCH_WITHIN_MS });
  } catch {
    throw refusal("InvalidAllowedPatternException")("The allowed pattern is not valid, or takes too long to match.");
  }
  if (matches) return;
  throw refusal("ParameterPatternMismatchException")(
    `Parameter value, cannot be validated against allowedPattern: ${pattern}`,
  );
}
