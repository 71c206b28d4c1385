// Apart from the rest of CloudWatch, so that start-up can ask whether any of it is needed.
export const ALARM_QUEUE = "alarm";
export const SAMPLE_QUEUE = "metric-sample";
