import type { CloudWatch, Scope } from "@slipway/aws-protocol";
import type { AppContext } from "@slipway/service";
import { sortableNumber } from "@slipway/store";
import { invalid } from "../errors.ts";
import { compileMath, type Term } from "./math.ts";
import { keepSampling } from "./sampling.ts";
import { type Measurement, points, pointsOf, seriesIdOf } from "./series.ts";
import { statisticNamed } from "./statistics.ts";

const MOST_EXPRESSION_POINTS = 100_800;
const MOST_EXPRESSIONS = 100;

type Query = CloudWatch.MetricDataQuery;
/** By the time at which each period starts. */
type Values = Map<number, number>;

/** Periods count from its start. */
export interface Range {
  fromMs: number;
  toMs: number;
  /** How long a period of so many seconds lasts. */
  lengthOf(period: number): number;
}

export const isPeriod = (seconds: number) => seconds % 60 === 0 || [1, 5, 10, 20, 30].includes(seconds);

/** The period in which expressions are worked out. */
export const longestPeriodOf = (queries: Query[]) =>
  Math.max(...queries.map(({ MetricStat, Period }) => MetricStat?.Period ?? Period ?? 0)) || 60;

/** A metric's measurements, by the start of their period. */
export async function readPeriods(
  context: AppContext,
  scope: Scope,
  { Metric, Period, Unit }: Omit<CloudWatch.MetricStat, "Stat">,
  { fromMs, toMs, lengthOf }: Range,
): Promise<Map<number, Measurement[]>> {
  await keepSampling(context, scope, Metric);
  const bounds = { from: sortableNumber(fromMs), to: sortableNumber(toMs) };
  const periods = new Map<number, Measurement[]>();
  for (const point of await context.store.all(points, pointsOf(seriesIdOf(scope, Metric)), bounds)) {
    if (Unit && point.unit !== Unit) continue;
    const startMs = point.atMs - ((point.atMs - fromMs) % lengthOf(Period));
    const period = periods.get(startMs) ?? [];
    periods.set(startMs, period);
    period.push(point);
  }
  return periods;
}

function valuesAt(times: Iterable<number>, valueAt: (timeMs: number) => number | undefined): Values {
  const values: Values = new Map();
  for (const timeMs of times) {
    const value = valueAt(timeMs);
    if (value !== undefined && Number.isFinite(value)) values.set(timeMs, value);
  }
  return values;
}

/** Adds each expression's values at these times to those of the metrics. */
function workOut(queries: Query[], results: Map<string, Values>, times: number[]): void {
  const begun = new Set<string>();
  const termOf = (id: string): Term | undefined => {
    const query = queries.find(({ Id }) => Id === id);
    if (query?.Expression && !results.has(id)) {
      if (begun.has(id)) throw invalid(`Error in expression '${id}': Circular dependency`);
      begun.add(id);
      results.set(id, valuesAt(times, compileMath(query.Expression, termOf).at));
    }
    return query && { isConstant: false, at: (timeMs) => results.get(id)?.get(timeMs) };
  };
  for (const { Id } of queries) termOf(Id);
}

export function checkQueries(queries: Query[]): void {
  if (new Set(queries.map(({ Id }) => Id)).size < queries.length) throw invalid("The values for Id must be unique.");
  if (queries.filter(({ Expression }) => Expression).length > MOST_EXPRESSIONS)
    throw invalid(`A request can have at most ${MOST_EXPRESSIONS} expressions.`);
  for (const { Id, Expression, MetricStat } of queries) {
    if (!/^[a-z]\w*$/.test(Id)) throw invalid(`The value ${Id} for Id must match ^[a-z][a-zA-Z0-9_]*$.`);
    if (!Expression === !MetricStat) throw invalid(`The query ${Id} must have either Expression or MetricStat.`);
    if (!MetricStat) continue;
    const { Metric, Period, Stat } = MetricStat;
    if (!Metric.Namespace || !Metric.MetricName) throw invalid(`The query ${Id} needs a Namespace and a MetricName.`);
    if (!isPeriod(Period)) throw invalid("The parameter Period must be 1, 5, 10, 20, 30 or a multiple of 60.");
    if (!statisticNamed(Stat)) throw invalid(`The statistic ${Stat} is not valid, or Slipway does not support it.`);
  }
  workOut(queries, new Map(), []);
}

/** By the id of each query, which has been checked. */
export async function runQueries(
  context: AppContext,
  scope: Scope,
  queries: Query[],
  range: Range,
): Promise<Map<string, Values>> {
  const periodMs = range.lengthOf(longestPeriodOf(queries));
  const expressions = queries.filter(({ Expression }) => Expression).length;
  const length = expressions && Math.ceil((range.toMs - range.fromMs) / periodMs);
  if (length * expressions > MOST_EXPRESSION_POINTS)
    throw invalid(`The expressions would have over ${MOST_EXPRESSION_POINTS} data points. Shorten the time range.`);
  const results = new Map<string, Values>();
  for (const { Id, MetricStat } of queries) {
    if (!MetricStat) continue;
    const [periods, statistic] = [
      await readPeriods(context, scope, MetricStat, range),
      statisticNamed(MetricStat.Stat),
    ];
    results.set(
      Id,
      valuesAt(periods.keys(), (startMs) => statistic?.(periods.get(startMs) ?? [])),
    );
  }
  workOut(
    queries,
    results,
    Array.from({ length }, (_, i) => range.fromMs + i * periodMs),
  );
  return results;
}
