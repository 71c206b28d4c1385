import { createHash } from "node:crypto";
import { formatArn, type Ssm } from "@slipway/aws-protocol";
import { type Parameter, parameterId, pathOfName, type Version } from "./parameter.ts";

const arnOf = ({ scope, name }: Parameter) => formatArn("ssm", scope, `parameter${pathOfName(name)}`);

/** There is no KMS here, so what stands for the ciphertext is opaque text that owes nothing to the value. */
export function shownValue(parameter: Parameter, version: Version, decrypt: boolean | undefined): string {
  if (version.type !== "SecureString" || decrypt) return version.value;
  return createHash("sha512")
    .update(`${parameterId(parameter)} ${version.number} ${version.modifiedAtMs}`)
    .digest("base64");
}

function basics({ name }: Parameter, { type, number, modifiedAtMs, dataType }: Version) {
  return { Name: name, Type: type, Version: number, LastModifiedDate: modifiedAtMs / 1000, DataType: dataType };
}

export function toWireParameter(parameter: Parameter, version: Version, decrypt: boolean | undefined): Ssm.Parameter {
  return { ...basics(parameter, version), ARN: arnOf(parameter), Value: shownValue(parameter, version, decrypt) };
}

export function toWireVersion(parameter: Parameter, version: Version): Ssm.ParameterHistory {
  return {
    ...basics(parameter, version),
    KeyId: version.keyId,
    Description: version.description,
    AllowedPattern: version.allowedPattern,
    LastModifiedUser: formatArn("iam", parameter.scope, "root"),
    Tier: version.tier,
    Policies: [],
  };
}

export function toWireMetadata(parameter: Parameter): Ssm.ParameterMetadata {
  return { ...toWireVersion(parameter, parameter.current), ARN: arnOf(parameter) };
}
