import type { Elb, Handler } from "@slipway/aws-protocol";
import type { AppContext } from "@slipway/service";
import type { DataPlane } from "../traffic/data-plane.ts";

export type Context = AppContext & { dataPlane: DataPlane };
export type Operation<Name extends keyof Elb.Operations> = Handler<Elb.Operations, Name, Context>;
