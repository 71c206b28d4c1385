/** The index of stacks with an operation under way. Start-up reads it without loading the rest of the app. */
export const UNFINISHED_STACKS = "stacks-unfinished";
