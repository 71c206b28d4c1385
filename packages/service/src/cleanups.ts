import type { Log } from "./log.ts";

/** Undoes a start in reverse order. A step that fails does not keep the later ones from running. */
export class Cleanups {
  private readonly steps: (() => unknown)[] = [];
  hasBegun = false;

  add(step: () => unknown): void {
    this.steps.push(step);
  }

  async run(log: Log): Promise<void> {
    this.hasBegun = true;
    for (let step = this.steps.pop(); step; step = this.steps.pop()) {
      try {
        await step();
      } catch (error) {
        log.failure(error);
      }
    }
  }
}
