import type { Size } from "../resources/size.ts";

/** As in `m6gd.2xlarge`: a class, a generation with its features, and a size unless it names a whole family. */
const INSTANCE_TYPE = /^([a-z]+)\d[\w-]*(?:\.(.+))?$/;
const GPU_CLASS = /^[gp]/;

const VCPUS_BY_SIZE = new Map(Object.entries({ medium: 1, large: 2, xlarge: 4 }));
/** Rounded up within each class, so that a job is refused only if it surely cannot fit. */
const GIB_PER_VCPU = new Map(Object.entries({ a: 2, c: 2, m: 4, r: 8 }));

/** Types that are larger than their names say. */
const IRREGULAR = [
  // These came before the scheme settled.
  /^[cm][12]\./,
  // It has 36 vCPUs.
  /^c4\.8xlarge$/,
  // Network-optimised compute types can have extra memory.
  /^c\d+[a-z]*n/,
];

/** Whether an instance type, family or keyword could hold a job. Where a name does not tell, the answer is yes. */
export function mayHold(instanceType: string, { milliVcpus, memoryMiB, gpus }: Size): boolean {
  const [, instanceClass = "", size = ""] = INSTANCE_TYPE.exec(instanceType) ?? [];
  if (gpus > 0) return GPU_CLASS.test(instanceClass);
  const vcpus = vcpusOf(size);
  const gibPerVcpu = GIB_PER_VCPU.get(instanceClass);
  if (!vcpus || !gibPerVcpu || IRREGULAR.some((pattern) => pattern.test(instanceType))) return true;
  // The system keeps some memory, so a job that asks for all of it does not fit.
  return milliVcpus <= vcpus * 1000 && memoryMiB < vcpus * gibPerVcpu * 1024;
}

function vcpusOf(size: string): number | undefined {
  const multiple = /^(\d+)xlarge$/.exec(size)?.[1];
  return multiple ? Number(multiple) * 4 : VCPUS_BY_SIZE.get(size);
}
