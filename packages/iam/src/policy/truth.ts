/** `undefined` is "cannot be judged here": it depends on something that only AWS would know. */
export type Truth = boolean | undefined;

export const not = (truth: Truth): Truth => (truth === undefined ? undefined : !truth);

export function some(truths: Truth[]): Truth {
  if (truths.includes(true)) return true;
  return truths.includes(undefined) ? undefined : false;
}

export const every = (truths: Truth[]): Truth => not(some(truths.map(not)));
