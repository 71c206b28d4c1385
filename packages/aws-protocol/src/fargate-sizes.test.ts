import { expect, it } from "vitest";
import { isFargateSize } from "./fargate-sizes.ts";

it.each([
  [256, [512, 1024, 2048], [256, 1536, 3072]],
  [512, [1024, 3072, 4096], [512, 1025, 5120]],
  [4096, [8192, 9216, 30_720], [7168, 31_744]],
  [8192, [16_384, 20_480, 61_440], [17_408, 65_536]],
  [16_384, [32_768, 40_960, 122_880], [36_864, 131_072]],
  [32_768, [61_440, 122_880, 249_856], [65_536]],
  [300, [], [1024]],
])("pairs %i CPU units with %j MiB and not %j", (cpuUnits, valid, invalid) => {
  expect([...valid, ...invalid].filter((memoryMiB) => isFargateSize(cpuUnits, memoryMiB))).toEqual(valid);
});
