import type { Operation } from "../operation.ts";
import { neededCapability } from "../requests/capabilities.ts";
import { requireChangeSet } from "../requests/find-change-set.ts";
import { requireStack } from "../requests/find-stack.ts";
import { bodyFrom } from "../requests/template-source.ts";
import { templateBody } from "../state/stack-records.ts";
import { readDocument } from "../template/document.ts";
import { readTemplate } from "../template/template.ts";

export const getTemplate: Operation<"GetTemplate"> = async ({ StackName, ChangeSetName }, { store, scope }) => {
  const { deployment } = ChangeSetName
    ? (await requireChangeSet(store, scope, { ChangeSetName, StackName })).changeSet
    : await requireStack(store, scope, StackName);
  return { TemplateBody: await templateBody(store, deployment), StagesAvailable: ["Original", "Processed"] };
};

function summarise(body: string) {
  const template = readTemplate(readDocument(body));
  const needed = neededCapability(template);
  return {
    Description: template.Description,
    Version: "2010-09-09",
    Metadata: template.Metadata && JSON.stringify(template.Metadata),
    DeclaredTransforms: template.Transform.length > 0 ? template.Transform : undefined,
    Capabilities: needed && [needed.capability],
    CapabilitiesReason: needed?.reason,
    ResourceTypes: [...new Set(Object.values(template.Resources).map(({ Type }) => Type))],
    Parameters: Object.entries(template.Parameters).map(([ParameterKey, declaration]) => ({
      ParameterKey,
      ParameterType: declaration.Type,
      DefaultValue: declaration.Default,
      NoEcho: declaration.NoEcho,
      Description: declaration.Description,
      ParameterConstraints: { AllowedValues: declaration.AllowedValues },
    })),
  };
}

export const validateTemplate: Operation<"ValidateTemplate"> = async (input, context) =>
  summarise(await bodyFrom(context, input));

export const getTemplateSummary: Operation<"GetTemplateSummary"> = async (input, context) => {
  const { store, scope } = context;
  if (!input.StackName) return summarise(await bodyFrom(context, input));
  return summarise(await templateBody(store, (await requireStack(store, scope, input.StackName)).deployment));
};
