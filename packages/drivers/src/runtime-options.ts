export interface RuntimeOptions {
  /** Letters, digits, `-` and `_`. */
  storeId: string;
  dataDir: string;
  /** Containers are left running when Slipway stops. */
  keepRunning?: boolean;
  /** Bounds the output kept on disk for each container. Older output is rotated away. */
  maxLogBytes: number;
  /** An existing network that takes the place of the default bridge, and of the store's own networks. */
  taskNetwork?: string;
  /** KEY=VALUE, for every container, volume and pod. */
  containerLabel?: string[];
  /** The folders that hold every host path that a task may mount. */
  allowMount?: string[];
  kubeContext?: string;
  kubeNamespace?: string;
  kubeStorageClass?: string;
  /** A call from a node that runs a task counts as a task's. */
  kubeTrustNodes?: boolean;
  /** Told when a container gets something other than it asked for. */
  warn?(message: string): void;
}
