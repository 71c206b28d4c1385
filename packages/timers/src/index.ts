// Schedule expressions, and the stored timers that follow them.
export { isTimeZone, type Recurrence, readExpression } from "./expression.ts";
export { type Timer, type Timetable, timerSchema } from "./timer.ts";
export { type Timed, TimerWorker, timerIndexes, timerWakes } from "./timer-worker.ts";
