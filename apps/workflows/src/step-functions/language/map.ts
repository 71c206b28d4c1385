// What a Map state's fields make of its input.
import { QUERY_EVALUATION_ERROR, runtimeError, StateError } from "./errors.ts";
import type { Evaluator } from "./evaluator.ts";
import { type Json, MOST_DATA_BYTES } from "./json.ts";
import { requirePath } from "./paths.ts";

export async function itemsOf(evaluator: Evaluator): Promise<Json[]> {
  const { input, isJsonata, state } = evaluator;
  const { ItemsPath = "$" } = state;
  const items = isJsonata
    ? ((await evaluator.setting("Items", "array")) ?? input)
    : requirePath(ItemsPath, evaluator.roots());
  if (Array.isArray(items)) return items;
  const shown = JSON.stringify(items);
  if (isJsonata) throw new StateError(QUERY_EVALUATION_ERROR, `Map state input must be an array but was: ${shown}`);
  throw runtimeError(`Reference path "${ItemsPath}" must point to array.`);
}

export async function selectItem(evaluator: Evaluator, Value: Json, Index: number): Promise<Json> {
  const { ItemSelector, Parameters } = evaluator.state;
  const selector = ItemSelector ?? Parameters;
  if (selector === undefined) return Value;
  return evaluator.withContext({ Map: { Item: { Index, Value } } }).fill(selector, "ItemSelector");
}

export async function tolerancesOf(evaluator: Evaluator) {
  const count = await evaluator.setting("ToleratedFailureCount", "integer");
  const percentage = await evaluator.setting("ToleratedFailurePercentage", "number");
  if (count !== undefined && count < 0) throw runtimeError("ToleratedFailureCount cannot be negative.");
  if (percentage !== undefined && (percentage < 0 || percentage > 100)) {
    throw runtimeError("ToleratedFailurePercentage must be between 0 and 100.");
  }
  return { toleratedFailureCount: count, toleratedFailurePercentage: percentage };
}

export async function batchingOf(evaluator: Evaluator) {
  const { ItemBatcher } = evaluator.state;
  if (!ItemBatcher) return undefined;
  const limit = async (field: string) => {
    const value = (await evaluator.setting(field, "integer", ItemBatcher, "ItemBatcher/")) ?? MOST_DATA_BYTES;
    if (value < 1) throw runtimeError(`${field} must be positive.`);
    return Math.min(value, MOST_DATA_BYTES);
  };
  const { BatchInput } = ItemBatcher;
  return {
    mostItems: await limit("MaxItemsPerBatch"),
    mostBytes: await limit("MaxInputBytesPerBatch"),
    batchInput: BatchInput ? JSON.stringify(await evaluator.fill(BatchInput, "ItemBatcher/BatchInput")) : undefined,
  };
}
