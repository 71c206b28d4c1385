import type { AppDefinition } from "@slipway/service";
import { cloudMap } from "./cloud-map/module.ts";
import { cloudWatch } from "./cloudwatch/module.ts";
import { ec2 } from "./ec2/module.ts";
import { events } from "./events/module.ts";
import { iam } from "./iam/module.ts";
import { scaling } from "./scaling/module.ts";
import { secrets } from "./secrets/module.ts";
import { sqs } from "./sqs/module.ts";
import { ssm } from "./ssm/module.ts";
import { sts } from "./sts/module.ts";

/** The small services around Batch and ECS. */
export const neighbours: AppDefinition = {
  name: "neighbours",
  port: 4570,
  services: [events, ssm, secrets, sts, iam, ec2, sqs, cloudWatch, scaling, cloudMap],
};
