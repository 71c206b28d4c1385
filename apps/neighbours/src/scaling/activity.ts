// Apart from the rest of Application Auto Scaling, so that start-up can ask whether any of it is needed.
export const SCALING_QUEUE = "scaling";
export const ACTION_QUEUE = "scheduled-action";
/** Of every account and region. */
export const ALL_TARGETS = "scalable-targets";
