import { enforce, type Logs, logsErrors, parseArn, type Rule } from "@slipway/aws-protocol";

type Settings = Pick<Logs.CreateLogGroupRequest, "kmsKeyId" | "tags">;

const RULES: Rule<Settings>[] = [
  {
    evidence: "API reference",
    refuses: ({ kmsKeyId }) => kmsKeyId && !parseArn(kmsKeyId) && "Specified KMS Key Id is not an ARN.",
  },
  {
    evidence: "cdk-preflight aws-prefix",
    refuses: ({ tags = {} }) =>
      Object.keys(tags).some((key) => /^aws:/i.test(key)) && "Tag keys that start with 'aws:' are reserved.",
  },
];

export function checkGroupSettings(settings: Settings): void {
  enforce(RULES, settings, logsErrors.invalidParameter);
}
