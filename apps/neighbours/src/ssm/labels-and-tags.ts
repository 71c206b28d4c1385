import { refusal, type Scope, type Ssm } from "@slipway/aws-protocol";
import { ssmService } from "@slipway/aws-protocol/ssm";
import type { Reader } from "@slipway/store";
import type { SsmOperation } from "../operation.ts";
import { addTags, removeTags } from "../tags.ts";
import {
  findParameter,
  findVersion,
  invalid,
  labelsOf,
  parameters,
  requireParameter,
  versionNotFound,
} from "./parameter.ts";

const MOST_LABELS = 10;

export const labelParameterVersion: SsmOperation<"LabelParameterVersion"> = (input, { store, scope }) =>
  store.transact(async (tx) => {
    const parameter = await requireParameter(tx, scope, input.Name);
    const number = input.ParameterVersion ?? parameter.current.number;
    if (!(await findVersion(tx, parameter, number))) throw versionNotFound(parameter.name, number);
    const valid = [...new Set(input.Labels)].filter((label) => /^(?!\d|aws|ssm)[\w.-]+$/i.test(label));
    const kept = parameter.labels.filter(({ label }) => !valid.includes(label));
    const labelled = tx.put(parameters, {
      ...parameter,
      labels: [...kept, ...valid.map((label) => ({ label, number }))],
    });
    if (labelsOf(labelled, number).length > MOST_LABELS) {
      throw refusal("ParameterVersionLabelLimitExceeded")(
        `A parameter version can have at most ${MOST_LABELS} labels.`,
      );
    }
    return { ParameterVersion: number, InvalidLabels: input.Labels.filter((label) => !valid.includes(label)) };
  });

export const unlabelParameterVersion: SsmOperation<"UnlabelParameterVersion"> = (input, { store, scope }) =>
  store.transact(async (tx) => {
    const parameter = await requireParameter(tx, scope, input.Name);
    const number = input.ParameterVersion;
    if (!(await findVersion(tx, parameter, number))) throw versionNotFound(parameter.name, number);
    const removed = labelsOf(parameter, number).filter((label) => input.Labels.includes(label));
    tx.put(parameters, { ...parameter, labels: parameter.labels.filter(({ label }) => !removed.includes(label)) });
    return { RemovedLabels: removed, InvalidLabels: input.Labels.filter((label) => !removed.includes(label)) };
  });

async function taggable(reader: Reader, scope: Scope, { ResourceType, ResourceId }: Ssm.ListTagsForResourceRequest) {
  if (ResourceType !== "Parameter") throw ssmService.notBuilt(`Slipway has no resources of the type ${ResourceType}.`);
  const parameter = await findParameter(reader, scope, ResourceId);
  if (!parameter) throw refusal("InvalidResourceId")(`Parameter ${ResourceId} not found.`);
  return parameter;
}

export const listTagsForResource: SsmOperation<"ListTagsForResource"> = async (input, { store, scope }) => ({
  TagList: (await taggable(store, scope, input)).tags,
});

export const addTagsToResource: SsmOperation<"AddTagsToResource"> = (input, { store, scope }) =>
  store.transact(async (tx) => {
    const parameter = await taggable(tx, scope, input);
    tx.put(parameters, { ...parameter, tags: addTags(parameter.tags, input.Tags, invalid) });
    return {};
  });

export const removeTagsFromResource: SsmOperation<"RemoveTagsFromResource"> = (input, { store, scope }) =>
  store.transact(async (tx) => {
    const parameter = await taggable(tx, scope, input);
    tx.put(parameters, { ...parameter, tags: removeTags(parameter.tags, input.TagKeys) });
    return {};
  });
