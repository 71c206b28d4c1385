import type { Ecr, Handler } from "@slipway/aws-protocol";
import type { BlobStore } from "@slipway/blobs";
import type { AppContext } from "@slipway/service";

export interface EcrContext extends AppContext {
  blobs: BlobStore;
}

export type Operation<Name extends keyof Ecr.Operations> = Handler<Ecr.Operations, Name, EcrContext>;
