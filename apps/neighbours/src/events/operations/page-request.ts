import { refusal } from "@slipway/aws-protocol";

export function pageRequest({ Limit = 100, NextToken }: { Limit?: number; NextToken?: string }) {
  return { limit: Limit, token: NextToken, refuse: refusal("InvalidToken") };
}
