import type { PageRequest } from "@slipway/aws-protocol";
import { invalid } from "../errors.ts";

export function pageRequest({ NextToken }: { NextToken?: string }): PageRequest {
  return { limit: 100, token: NextToken, refuse: () => invalid("Invalid NextToken.") };
}
