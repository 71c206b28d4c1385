import { buffer } from "node:stream/consumers";
import { shapeFaults } from "./shape-faults.ts";

/** Checks each successful answer that an SDK client of a JSON service gets from now on, as it was on the wire. */
export function watchAnswers(client, model) {
  const watched = { answered: new Set(), faults: [] };
  const watch =
    (next, { commandName }) =>
    async (call) => {
      const result = await next(call);
      const { response } = result;
      if (response.statusCode >= 300) return result;
      response.body = await buffer(response.body);
      const name = commandName.replace(/Command$/, "");
      const { output } = model.operations[name];
      const answer = JSON.parse(response.body.toString() || "{}");
      const unexpected = Object.keys(answer).map((member) => `${name} has no output, but gave ${member}`);
      watched.faults.push(...(output ? shapeFaults(model, output, answer) : unexpected));
      watched.answered.add(name);
      return result;
    };
  // The innermost step, so that it sees the body before the SDK's own parser does.
  client.middlewareStack.add(watch, { step: "deserialize", priority: "low" });
  return watched;
}
