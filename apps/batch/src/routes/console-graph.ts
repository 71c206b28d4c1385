import { lastArnSegment } from "@slipway/aws-protocol";
import { arrayIndexOf, dependantsIndex, type JobSpec, jobSpecs, jobs, rootIdOf } from "@slipway/batch-state";
import type { JobGraph } from "@slipway/console-api";
import { idsOf, type Reader } from "@slipway/store";

const MOST_NODES = 60;

/** The jobs that are tied to this one by dependencies in either direction, nearest first. */
export async function readJobGraph(reader: Reader, jobId: string): Promise<JobGraph> {
  const ids = new Set([rootIdOf(jobId)]);
  const edges: JobGraph["edges"] = [];
  let isCut = false;
  for (let front = [...ids]; front.length > 0; ) {
    const [specs, ...dependants] = await Promise.all([
      reader.getMany(jobSpecs, front),
      ...front.map((id) => reader.scan(dependantsIndex(id), { limit: MOST_NODES })),
    ]);
    const found = specs.flatMap(edgesInto);
    edges.push(...found);
    const neighbours = new Set([...found.map(({ from }) => from), ...idsOf(dependants.flat())]);
    const unseen = [...neighbours].filter((id) => !ids.has(id));
    front = unseen.slice(0, MOST_NODES - ids.size);
    isCut ||= front.length < unseen.length;
    for (const id of front) ids.add(id);
  }
  const nodes = (await reader.getMany(jobs, [...ids]))
    .sort((a, b) => a.order.localeCompare(b.order))
    .map(({ id, name, status, array }) => ({ id, name, status, arraySize: array?.size }));
  const shown = new Set(idsOf(nodes));
  return { nodes, edges: edges.filter(({ from, to }) => shown.has(from) && shown.has(to)), isCut };
}

function edgesInto({ id: to, dependsOn }: JobSpec): JobGraph["edges"] {
  return dependsOn.flatMap(({ jobId, type }) => {
    if (!jobId) return [];
    const id = lastArnSegment(jobId);
    return { from: rootIdOf(id), to, childIndex: arrayIndexOf(id), isPaired: type === "N_TO_N" || undefined };
  });
}
