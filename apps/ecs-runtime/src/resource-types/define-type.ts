import { ecsService } from "@slipway/aws-protocol";
import { type Subject as SubjectWith, type Tagging as TaggingWith, typesCalling } from "@slipway/resource-types";

const SERVICES = { ecs: ecsService };

export const defineType = typesCalling(SERVICES);
export type Subject<Spec = unknown> = SubjectWith<Spec, typeof SERVICES>;
export type Tagging = TaggingWith<typeof SERVICES>;
