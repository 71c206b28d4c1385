const MIB_PER_GIB = 1024;

const steps = (first: number, last: number, step: number) =>
  Array.from({ length: (last - first) / step + 1 }, (_, i) => first + i * step);

const MEMORY_GIB_BY_CPU_UNITS = new Map([
  [256, [0.5, 1, 2]],
  [512, steps(1, 4, 1)],
  [1024, steps(2, 8, 1)],
  [2048, steps(4, 16, 1)],
  [4096, steps(8, 30, 1)],
  [8192, steps(16, 60, 4)],
  [16384, steps(32, 120, 8)],
  [32768, [60, 120, 244]],
]);

/** Whether Fargate offers this size. A vCPU is 1024 units. */
export function isFargateSize(cpuUnits: number, memoryMiB: number): boolean {
  return MEMORY_GIB_BY_CPU_UNITS.get(cpuUnits)?.includes(memoryMiB / MIB_PER_GIB) ?? false;
}
