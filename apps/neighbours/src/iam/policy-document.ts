import { isJsonObject, parseJson, type Refusal } from "@slipway/aws-protocol";

/** A `resource` policy, such as a role's trust, names who may act. An `identity` policy names what on. */
export function checkPolicyDocument(text: string, kind: "identity" | "resource", malformed: Refusal): string {
  const document = parseJson(text);
  if (!isJsonObject(document)) throw malformed("This policy contains invalid Json");
  const statements: unknown[] = [document.Statement].flat();
  if (statements.length === 0) throw malformed("Syntax errors in policy.");
  for (const statement of statements) {
    if (!isJsonObject(statement) || (statement.Effect !== "Allow" && statement.Effect !== "Deny")) {
      throw malformed("Syntax errors in policy.");
    }
    const has = (field: string) => field in statement || `Not${field}` in statement;
    if (!has("Action")) throw malformed("Policy statement must contain actions.");
    if (kind === "resource" && !has("Principal")) throw malformed("Missing required field Principal");
    if (kind === "identity" && has("Principal")) throw malformed("Policy document should not specify a principal.");
    if (kind === "identity" && !has("Resource")) throw malformed("Policy statement must contain resources.");
  }
  return text;
}

/** IAM's limits on a policy do not count white space. */
export const policySize = (document: string) => document.replace(/\s/g, "").length;
