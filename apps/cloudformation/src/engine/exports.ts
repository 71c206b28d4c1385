import type { CloudFormation } from "@slipway/aws-protocol";
import { invalid } from "../errors.ts";
import { type Deployment, stackIndexes } from "../state/stack.ts";
import { exportId, stackExports } from "../state/stack-records.ts";
import type { Draft } from "./draft.ts";

const exportsOf = (outputs: CloudFormation.Output[]) =>
  outputs.flatMap(({ ExportName: name, OutputValue: value = "" }) => (name === undefined ? [] : [{ name, value }]));

export const missingImportFault = (name: string) => `No export named ${name} found.`;

/**
 * Reads each import in the commit that lists the stack as its importer. From then on the export cannot change, since
 * `setOutputs` guards that list.
 */
export async function importFault({ tx, scope, stack }: Draft, deployment: Deployment): Promise<string | undefined> {
  const [missing] = deployment.missingImports;
  if (missing !== undefined) return missingImportFault(missing);
  for (const [name, value] of deployment.imports) {
    const current = await tx.get(stackExports, exportId(scope, name));
    if (!current) return missingImportFault(name);
    if (current.stackId === stack.id) return `A stack cannot import its own export ${name}.`;
    if (current.value !== value) return `The export ${name} has changed since the change set was made.`;
  }
  return undefined;
}

/** Gives the stack these outputs, and makes its exports match. If it throws, it has changed nothing. */
export async function setOutputs({ tx, scope, stack }: Draft, outputs: CloudFormation.Output[]): Promise<void> {
  const wanted = new Map<string, string>();
  for (const { name, value } of exportsOf(outputs)) {
    if (!/^[A-Za-z0-9:-]{1,255}$/.test(name)) {
      throw invalid(`The export name ${name} must be 1 to 255 letters, digits, colons or hyphens.`);
    }
    const holder = await tx.get(stackExports, exportId(scope, name));
    if (wanted.has(name) || (holder && holder.stackId !== stack.id)) {
      throw invalid(`Export with name ${name} is already exported by stack ${holder?.stackName ?? stack.name}.`);
    }
    wanted.set(name, value);
  }
  const ids = exportsOf(stack.outputs).map(({ name }) => exportId(scope, name));
  const changed = (await tx.getMany(stackExports, ids)).filter(({ name, value }) => wanted.get(name) !== value);
  for (const { name } of changed) {
    const index = stackIndexes.importing(scope, name);
    if ((await tx.guardedSize(index)) === 0) continue;
    const importers = (await tx.scan(index, { limit: 10 })).map(({ order }) => order).join(", ");
    throw invalid(
      `Export ${name} cannot be ${wanted.has(name) ? "updated" : "deleted"} as it is in use by ${importers}.`,
    );
  }
  for (const record of changed) tx.delete(stackExports, record);
  for (const [name, value] of wanted) tx.put(stackExports, { name, value, stackId: stack.id, stackName: stack.name });
  stack.outputs = outputs;
}
