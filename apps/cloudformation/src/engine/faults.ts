/** Why a resource could never be made. */
export interface ResourceFault {
  logicalId: string;
  type: string;
  reason: string;
  /** Nothing is wrong with it, but Slipway does not have its type. */
  isUnsupported?: boolean;
}

const MOST_NAMED = 10;

export const unsupported = (types: string[]) =>
  `Slipway does not support the resource type${types.length > 1 ? "s" : ""} ${types.join(", ")}. Start it with --skip-unsupported-resources to leave such resources out.`;

/** Every unsupported type comes first, in one sentence, since a long reason is cut short. */
export function describeFaults(faults: ResourceFault[]): string | undefined {
  const lacking = faults.filter(({ isUnsupported }) => isUnsupported);
  const names = lacking.slice(0, MOST_NAMED).map(({ logicalId }) => logicalId);
  const more = lacking.length > MOST_NAMED ? ` and ${lacking.length - MOST_NAMED} more` : "";
  const types = [...new Set(lacking.map(({ type }) => type))].sort();
  const sentences = [
    ...(lacking.length > 0 ? [`${names.join(", ")}${more}: ${unsupported(types)}`] : []),
    ...faults.filter(({ isUnsupported }) => !isUnsupported).map(({ logicalId, reason }) => `${logicalId}: ${reason}`),
  ];
  return sentences.join(" ") || undefined;
}
