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
  /** KEY=VALUE, for every Docker container and volume. */
  containerLabel?: string[];
  /** Told when a container gets something other than it asked for. */
  warn?(message: string): void;
}
