import { unescape as percentDecode } from "node:querystring";
import type { S3 } from "@slipway/aws-protocol";

/** A rule's value is URL-encoded, as the key in a message is. */
function filterOf({ Filter }: S3.QueueConfiguration) {
  const valueOfRule = (name: string) => {
    const rule = Filter?.Key?.FilterRules?.find(({ Name }) => Name?.toLowerCase() === name);
    return percentDecode(rule?.Value?.replaceAll("+", " ") ?? "");
  };
  return { prefix: valueOfRule("prefix"), suffix: valueOfRule("suffix") };
}

const covers = (pattern: string, event: string) =>
  pattern === event || (pattern.endsWith("*") && event.startsWith(pattern.slice(0, -1)));

export function wants(configuration: S3.QueueConfiguration, event: string, key: string): boolean {
  const { prefix, suffix } = filterOf(configuration);
  return (
    configuration.Events.some((pattern) => covers(pattern, `s3:${event}`)) &&
    key.startsWith(prefix) &&
    key.endsWith(suffix)
  );
}

/** Whether one event could match both. */
export function overlap(a: S3.QueueConfiguration, b: S3.QueueConfiguration): boolean {
  const [first, second] = [filterOf(a), filterOf(b)];
  return (
    a.Events.some((x) => b.Events.some((y) => covers(x, y) || covers(y, x))) &&
    (first.prefix.startsWith(second.prefix) || second.prefix.startsWith(first.prefix)) &&
    (first.suffix.endsWith(second.suffix) || second.suffix.endsWith(first.suffix))
  );
}
