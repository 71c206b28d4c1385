import { paginateGetExecutionHistory, SFN } from "@aws-sdk/client-sfn";
import { expect } from "vitest";
import { connect, uniqueName } from "./clients.ts";
import { shell, until } from "./jobs.ts";

export const ROLE_ARN = "arn:aws:iam::000000000000:role/states";

/** States that follow each other in the order given, unless they say otherwise. */
export function chain(states, more = {}) {
  const names = Object.keys(states);
  const linked = names.map((name, i) => {
    const state = states[name];
    const isLinked = state.Next || state.End || ["Choice", "Succeed", "Fail"].includes(state.Type);
    return [name, isLinked ? state : { ...state, ...(names[i + 1] ? { Next: names[i + 1] } : { End: true }) }];
  });
  return { StartAt: names[0], States: Object.fromEntries(linked), ...more };
}

export const task = (resource, Parameters, more = {}) => ({
  Type: "Task",
  Resource: `arn:aws:states:::${resource}`,
  Parameters,
  ...more,
});

/** A state that runs `script` as a job in one of `createQueue`'s queues, and waits for it. */
export const jobState = ({ name, jobDefinition }, script, more) =>
  task(
    "batch:submitJob.sync",
    { JobName: "step", JobQueue: name, JobDefinition: jobDefinition, ContainerOverrides: { Command: shell(script) } },
    more,
  );

/** Step Functions at a Slipway, which may be started again at another port. */
export function stateMachinesAt(slipway) {
  const clients = new Map();
  const self = {
    get sfn() {
      // StartSyncExecution and TestState would otherwise go to a host whose name starts with `sync-`.
      if (!clients.has(slipway.url)) clients.set(slipway.url, connect(SFN, slipway, { disableHostPrefix: true }));
      return clients.get(slipway.url);
    },
    async create(definition, more) {
      const request = {
        name: uniqueName("machine"),
        roleArn: ROLE_ARN,
        definition: JSON.stringify(definition),
        ...more,
      };
      return (await self.sfn.createStateMachine(request)).stateMachineArn;
    },
    /** Takes a definition or an ARN. */
    async start(machine, input = {}) {
      const stateMachineArn = typeof machine === "string" ? machine : await self.create(machine);
      return (await self.sfn.startExecution({ stateMachineArn, input: JSON.stringify(input) })).executionArn;
    },
    /** Its description, with the output parsed. */
    endOf: (executionArn) =>
      until(async () => {
        const execution = await self.sfn.describeExecution({ executionArn });
        expect(execution.status).not.toBe("RUNNING");
        return { ...execution, output: execution.output && JSON.parse(execution.output) };
      }),
    run: async (machine, input) => self.endOf(await self.start(machine, input)),
    async historyOf(executionArn) {
      const events = [];
      for await (const page of paginateGetExecutionHistory({ client: self.sfn }, { executionArn }))
        events.push(...page.events);
      return events;
    },
    typesOf: async (executionArn) => (await self.historyOf(executionArn)).map(({ type }) => type),
    /** Waits for the answers to `count` submissions. */
    submissionsOf: (executionArn, count = 1) =>
      until(async () => {
        const submitted = (await self.historyOf(executionArn)).flatMap(
          (event) => event.taskSubmittedEventDetails ?? [],
        );
        expect(submitted).toHaveLength(count);
        return submitted.map(({ output }) => JSON.parse(output));
      }),
  };
  return self;
}
