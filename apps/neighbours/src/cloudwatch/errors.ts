import { refusal } from "@slipway/aws-protocol";

export const invalid = refusal("ValidationError");
export const badValue = refusal("InvalidParameterValue");
export const badCombination = refusal("InvalidParameterCombination");
export const badToken = refusal("InvalidNextToken");
