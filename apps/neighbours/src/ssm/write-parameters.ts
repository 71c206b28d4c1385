import { refusal } from "@slipway/aws-protocol";
import type { Transaction } from "@slipway/store";
import type { SsmOperation } from "../operation.ts";
import { addTags } from "../tags.ts";
import { nextVersion } from "./next-version.ts";
import {
  checkNameForm,
  findParameter,
  invalid,
  labelsOf,
  levelsOf,
  MOST_VERSIONS,
  type Parameter,
  parameterId,
  parameters,
  pastVersionId,
  pastVersions,
  pastVersionsOf,
  requireParameter,
} from "./parameter.ts";

const MOST_LEVELS = 15;

function checkName(name: string): void {
  checkNameForm(name);
  const levels = levelsOf(name);
  if (levels.length > 1 && !name.startsWith("/")) throw invalid("Parameter name must be a fully qualified name.");
  if (/^\/?(aws|ssm)/i.test(name))
    throw invalid(`Parameter name: can't be prefixed with "aws" or "ssm" (case-insensitive).`);
  if (levels.length > MOST_LEVELS) {
    throw refusal("HierarchyLevelLimitExceededException")(
      `A parameter hierarchy can have at most ${MOST_LEVELS} levels.`,
    );
  }
}

export const putParameter: SsmOperation<"PutParameter"> = async (input, { store, scope }) => {
  const name = input.Name.trim();
  checkName(name);
  if (input.Overwrite && input.Tags?.length) {
    throw invalid("Invalid request: tags and overwrite can't be used together. To update tags, use AddTagsToResource.");
  }
  const tags = addTags([], input.Tags, invalid);
  return store.transact(async (tx) => {
    const before = await findParameter(tx, scope, name);
    if (before && !input.Overwrite) {
      throw refusal("ParameterAlreadyExists")(
        "The parameter already exists. To overwrite this value, set the overwrite option in the request to true.",
      );
    }
    const current = nextVersion(before?.current, input, tx.nowMs);
    if (before) await moveToHistory(tx, before);
    tx.put(parameters, { scope, name, labels: [], tags, ...before, current });
    return { Version: current.number, Tier: current.tier };
  });
};

async function moveToHistory(tx: Transaction, parameter: Parameter): Promise<void> {
  const owner = parameterId(parameter);
  tx.put(pastVersions, { ...parameter.current, owner });
  const oldest = await tx.get(pastVersions, pastVersionId(owner, parameter.current.number + 1 - MOST_VERSIONS));
  if (!oldest) return;
  if (labelsOf(parameter, oldest.number).length > 0) {
    throw refusal("ParameterMaxVersionLimitExceeded")(
      `Version ${oldest.number} of ${parameter.name}, the oldest, can't be deleted because it has a label.`,
    );
  }
  tx.delete(pastVersions, oldest);
}

async function remove(tx: Transaction, parameter: Parameter): Promise<void> {
  for (const version of await pastVersionsOf(tx, parameter)) tx.delete(pastVersions, version);
  tx.delete(parameters, parameter);
}

export const deleteParameter: SsmOperation<"DeleteParameter"> = async ({ Name }, { store, scope }) => {
  await store.transact(async (tx) => remove(tx, await requireParameter(tx, scope, Name)));
  return {};
};

export const deleteParameters: SsmOperation<"DeleteParameters"> = ({ Names }, { store, scope }) =>
  store.transact(async (tx) => {
    const deleted: string[] = [];
    for (const name of Names) {
      const parameter = await findParameter(tx, scope, name);
      if (!parameter) continue;
      await remove(tx, parameter);
      deleted.push(name);
    }
    return { DeletedParameters: deleted, InvalidParameters: Names.filter((name) => !deleted.includes(name)) };
  });
