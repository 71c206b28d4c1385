import { parseArn } from "@slipway/aws-protocol";
import { cloudWatchService } from "@slipway/aws-protocol/cloudwatch";
import { invalid } from "../errors.ts";
import { checkQueries, longestPeriodOf } from "../metrics/queries.ts";
import { type Alarm, queriesOf } from "./alarm.ts";
import { COMPARISONS } from "./evaluate.ts";

const TREATMENTS = ["breaching", "notBreaching", "ignore", "missing"];
const MOST_QUERIES = 20;
const [HOUR, DAY] = [3_600, 86_400];

export function checkAlarm(alarm: Alarm["settings"]): void {
  const { EvaluationPeriods, DatapointsToAlarm = 0, ComparisonOperator, Threshold, TreatMissingData } = alarm;
  if (
    alarm.ThresholdMetricId ||
    alarm.EvaluationCriteria ||
    alarm.WarmUpConfiguration ||
    alarm.EvaluationWindow?.WallClockWindow
  )
    throw cloudWatchService.notBuilt(
      "Slipway does not support anomaly detection, PromQL, warm-up or wall-clock windows.",
    );
  if (/\p{Cc}/u.test(alarm.AlarmName)) throw invalid("AlarmName must not contain control characters.");
  if (!EvaluationPeriods || !ComparisonOperator || Threshold === undefined)
    throw invalid("EvaluationPeriods, ComparisonOperator and Threshold must not be null.");
  if (!COMPARISONS[ComparisonOperator]) throw invalid(`${ComparisonOperator} is only for anomaly detection.`);
  if (DatapointsToAlarm > EvaluationPeriods)
    throw invalid("DatapointsToAlarm must be less than or equal to EvaluationPeriods.");
  if (TreatMissingData && !TREATMENTS.includes(TreatMissingData))
    throw invalid(`TreatMissingData must be one of ${TREATMENTS.join(", ")}.`);
  const actions = [alarm.AlarmActions, alarm.OKActions, alarm.InsufficientDataActions].flatMap((arns = []) => arns);
  const badAction = actions.find((action) => !parseArn(action));
  if (badAction) throw invalid(`Invalid arn syntax: ${badAction}`);
  checkMetrics(alarm, EvaluationPeriods);
}

function checkMetrics(alarm: Alarm["settings"], evaluationPeriods: number): void {
  const { Metrics = [], MetricName, Period, Statistic, ExtendedStatistic } = alarm;
  if (Metrics.length > 0 === (MetricName !== undefined))
    throw invalid("Exactly one of MetricName and Metrics must be set.");
  if (MetricName && (!Period || !Statistic === !ExtendedStatistic))
    throw invalid("Period must be set, and exactly one of Statistic and ExtendedStatistic.");
  if (Metrics.length > MOST_QUERIES)
    throw invalid(`An alarm can have at most ${MOST_QUERIES} metrics and expressions.`);
  const queries = queriesOf(alarm);
  checkQueries(queries);
  if (queries.filter(({ ReturnData }) => ReturnData !== false).length !== 1)
    throw invalid("Exactly one element of the metrics list should return data.");
  const period = longestPeriodOf(queries);
  if (period < 10 || queries.some(({ MetricStat }) => MetricStat && MetricStat.Period !== period))
    throw invalid("Period must be 10, 20, 30 or a multiple of 60, and the same for all metrics.");
  if (period * evaluationPeriods > (period < 60 ? HOUR : period < HOUR ? DAY : 7 * DAY))
    throw invalid("Metrics cannot be checked across more than a day, or a week with a period of an hour or more.");
}
