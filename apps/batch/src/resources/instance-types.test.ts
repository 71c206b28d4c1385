import { expect, it } from "vitest";
import { mayHold } from "./instance-types.ts";

it.each([
  ["m5.large", 2, 8191, 0, true],
  ["m5.large", 2, 8192, 0, false],
  ["m5.large", 3, 64, 0, false],
  ["c6g.medium", 1, 2048, 0, false],
  ["r7i.48xlarge", 192, 1_500_000, 0, true],
  ["c7i-flex.xlarge", 5, 64, 0, false],
  ["c3.large", 3, 64, 0, false],
  ["c4.8xlarge", 36, 64, 0, true],
  ["c5n.large", 2, 5000, 0, true],
  ["m2.xlarge", 2, 17_000, 0, true],
  ["m5.metal", 96, 64, 0, true],
  ["m5", 96, 64, 0, true],
  ["optimal", 64, 64, 0, true],
  ["m5", 97, 64, 0, false],
  ["optimal", 193, 64, 0, false],
  ["default_arm64", 65, 64, 0, false],
  ["g4dn.xlarge", 1, 64, 2, false],
  ["stored-before-it-was-checked", 64, 64, 0, true],
  ["optimal", 1, 64, 1, false],
  ["inf1.xlarge", 1, 64, 1, false],
  ["g4dn", 1, 64, 1, true],
  ["p6-b200.48xlarge", 1, 64, 8, true],
])("says whether %s may hold %i vCPUs, %i MiB and %i GPUs", (type, vcpus, memoryMiB, gpus, expected) => {
  expect(mayHold(type, { milliVcpus: vcpus * 1000, memoryMiB, gpus })).toBe(expected);
});
