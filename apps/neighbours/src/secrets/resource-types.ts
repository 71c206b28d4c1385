import { isDeepStrictEqual } from "node:util";
import { secretsManagerService } from "@slipway/aws-protocol/secretsmanager";
import {
  anyOf,
  type Fields,
  isFields,
  PENDING,
  resourceFault,
  type Subject as SubjectWith,
  tagsFrom,
  takePlain,
  toInput,
  typesCalling,
  unless,
  upperTags,
  type Value,
} from "@slipway/resource-types";

const SERVICES = { secrets: secretsManagerService };
const defineType = typesCalling(SERVICES);
type Subject<Spec = unknown> = SubjectWith<Spec, typeof SERVICES>;

function readRecipe(value: Value | undefined) {
  if (value === undefined || value === PENDING) return undefined;
  if (!isFields(value)) throw resourceFault("#/GenerateSecretString: expected type: JSONObject");
  const [place, rest] = takePlain({ SecretStringTemplate: "text", GenerateStringKey: "text" }, value);
  if ((place.SecretStringTemplate === undefined) !== (place.GenerateStringKey === undefined)) {
    throw resourceFault("SecretStringTemplate and GenerateStringKey must both be set or removed.");
  }
  return { ...place, password: toInput(secretsManagerService, "GetRandomPassword", rest) };
}

function readSecret({ GenerateSecretString, ...properties }: Fields) {
  if (GenerateSecretString !== undefined && properties.SecretString !== undefined) {
    throw resourceFault("Can only specify either SecretString or GenerateSecretString.");
  }
  return {
    input: toInput(secretsManagerService, "CreateSecret", properties),
    recipe: readRecipe(GenerateSecretString),
  };
}

async function secretText({ secrets, spec: { input, recipe } }: Subject<ReturnType<typeof readSecret>>) {
  if (!recipe) return input.SecretString;
  const { RandomPassword } = await secrets("GetRandomPassword", recipe.password);
  if (recipe.GenerateStringKey === undefined) return RandomPassword;
  try {
    return JSON.stringify({
      ...JSON.parse(recipe.SecretStringTemplate ?? ""),
      [recipe.GenerateStringKey]: RandomPassword,
    });
  } catch {
    throw resourceFault("Failed to parse SecretStringTemplate as JSON.");
  }
}

const secret = defineType(readSecret, {
  name: { property: "Name", mostLength: 255 },
  attributes: ["Id"],
  tagging: {
    form: "list",
    add: ({ secrets, id }, tags) => secrets("TagResource", { SecretId: id, Tags: upperTags(tags) }),
    remove: ({ secrets, id }, TagKeys) => secrets("UntagResource", { SecretId: id, TagKeys }),
  },
  isReplacedBy: anyOf(),
  async find({ secrets, name }) {
    // Nothing has a malformed name, so a stack that tried one can roll back.
    const detail = await unless(
      ["ResourceNotFoundException", "ValidationException"],
      secrets("DescribeSecret", { SecretId: name }),
    );
    return detail?.ARN ? { id: detail.ARN, attributes: { Id: detail.ARN }, tags: tagsFrom(detail.Tags) } : undefined;
  },
  create: async (subject) =>
    subject.secrets("CreateSecret", {
      ...subject.spec.input,
      ClientRequestToken: subject.token,
      SecretString: await secretText(subject),
      Tags: upperTags(subject.tags),
    }),
  async update(subject, before) {
    const { input, recipe } = subject.spec;
    const isSame = input.SecretString === before.input.SecretString && isDeepStrictEqual(recipe, before.recipe);
    await subject.secrets("UpdateSecret", {
      SecretId: subject.id,
      Description: input.Description ?? (before.input.Description && ""),
      KmsKeyId: input.KmsKeyId ?? (before.input.KmsKeyId && ""),
      SecretString: isSame ? undefined : await secretText(subject),
    });
  },
  delete: ({ secrets, id }) => secrets("DeleteSecret", { SecretId: id, ForceDeleteWithoutRecovery: true }),
});

export const resourceTypes = { "AWS::SecretsManager::Secret": secret };
