import { ec2Service } from "@slipway/aws-protocol/ec2";
import { type Subject as SubjectWith, type Tagging as TaggingWith, typesCalling } from "@slipway/resource-types";

const SERVICES = { ec2: ec2Service };

export const defineType = typesCalling(SERVICES);
export type Subject<Spec = unknown> = SubjectWith<Spec, typeof SERVICES>;
export type Tagging = TaggingWith<typeof SERVICES>;
