import type { Ec2 } from "@slipway/aws-protocol";
import { OWNER_TAG, upperTags } from "@slipway/resource-types";
import type { Subject, Tagging } from "./define-type.ts";

export const ec2Tagging: Tagging = {
  form: "list",
  add: ({ ec2, arn }, tags) => ec2("CreateTags", { Resources: [arn], Tags: upperTags(tags) }),
  remove: ({ ec2, arn }, keys) => ec2("DeleteTags", { Resources: [arn], Tags: keys.map((Key) => ({ Key })) }),
};

export const tagged = ({ tags }: Subject, ResourceType: Ec2.ResourceType) => ({
  TagSpecifications: [{ ResourceType, Tags: upperTags(tags) }],
});

/** Unlike a list of ids, a filter that matches nothing is no error. */
export const where = (Name: string, value: string) => ({ Filters: [{ Name, Values: [value] }] });

export const ownedBy = ({ token }: Subject) => where(`tag:${OWNER_TAG}`, token);
