import { AwsError, pageOfList, type Scope, type Ssm } from "@slipway/aws-protocol";
import { type Reader, sortableNumber } from "@slipway/store";
import type { SsmOperation } from "../operation.ts";
import { badToken, findVersion, labelsOf, pastVersionsOf, requireParameter, versionNotFound } from "./parameter.ts";
import { publicParameter } from "./public-parameters.ts";
import { readSecretReference, SECRET_PREFIX } from "./secret-reference.ts";
import { shownValue, toWireParameter, toWireVersion } from "./wire-parameter.ts";

/** A name or an ARN, which may end in `:version` or `:label`. */
async function read(reader: Reader, scope: Scope, reference: string, decrypt?: boolean): Promise<Ssm.Parameter> {
  const parts = reference.split(":");
  const nameParts = parts[0] === "arn" ? 6 : 1;
  const name = parts.slice(0, nameParts).join(":");
  const parameter = publicParameter(scope, name) ?? (await requireParameter(reader, scope, name));
  if (parts.length <= nameParts) return toWireParameter(parameter, parameter.current, decrypt);
  const selector = parts.slice(nameParts).join(":");
  const number = /^\d+$/.test(selector)
    ? Number(selector)
    : parameter.labels.find(({ label }) => label === selector)?.number;
  const version = number === undefined ? undefined : await findVersion(reader, parameter, number);
  if (!version) throw versionNotFound(parameter.name, selector);
  return { ...toWireParameter(parameter, version, decrypt), Selector: `:${selector}` };
}

function readAny(context: Parameters<typeof getParameter>[1], name: string, decrypt?: boolean): Promise<Ssm.Parameter> {
  return name.startsWith(SECRET_PREFIX)
    ? readSecretReference(context, name, decrypt)
    : read(context.store, context.scope, name, decrypt);
}

export const getParameter: SsmOperation<"GetParameter"> = async ({ Name, WithDecryption }, context) => ({
  Parameter: await readAny(context, Name, WithDecryption),
});

export const getParameters: SsmOperation<"GetParameters"> = async ({ Names, WithDecryption }, context) => {
  const names = [...new Set(Names)].sort();
  const found = await Promise.all(
    names.map((name) =>
      readAny(context, name, WithDecryption).catch((error) => {
        if (!(error instanceof AwsError) || error.status >= 500) throw error;
        return undefined;
      }),
    ),
  );
  return {
    Parameters: found.filter((parameter) => parameter !== undefined),
    InvalidParameters: names.filter((_, i) => !found[i]),
  };
};

export const getParameterHistory: SsmOperation<"GetParameterHistory"> = async (input, { store, scope }) => {
  const parameter = await requireParameter(store, scope, input.Name);
  const versions = [...(await pastVersionsOf(store, parameter)), parameter.current];
  const { items, nextToken } = pageOfList(versions, ({ number }) => sortableNumber(number), {
    limit: input.MaxResults ?? 50,
    token: input.NextToken,
    refuse: badToken,
  });
  return {
    Parameters: items.map((version) => ({
      ...toWireVersion(parameter, version),
      Value: shownValue(parameter, version, input.WithDecryption),
      Labels: labelsOf(parameter, version.number),
    })),
    NextToken: nextToken,
  };
};
