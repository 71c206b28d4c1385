// SQS's handlers on a clock that the test moves, against a plain list that says what each receive may give.
import { Store } from "@slipway/store";
import { expect, it } from "vitest";
import { dropExpired } from "../../apps/neighbours/src/sqs/retention.ts";
import { createService } from "../../apps/neighbours/src/sqs/service.ts";
import { MemoryRedis } from "../simulation/memory-redis.ts";
import { randomFrom } from "../simulation/random.ts";

const SEED = Number(process.env.PROPERTY_SEED ?? 1);
const CALLER = { scope: { account: "000000000000", region: "us-east-1" }, principal: { kind: "client" } };

function openSqs() {
  const clock = { nowMs: 1_800_000_000_000 };
  const redis = Object.assign(new MemoryRedis(), { nowMs: () => clock.nowMs });
  const contents = new Set();
  const store = new Store(redis, { relay: (wakes) => wakes.map(({ id }) => contents.add(id)) });
  const transport = { broadcast() {}, listen() {} };
  const { handlers } = createService({ store, transport, log: {}, settings: { timeScale: 1 } });
  const call = (operation, input) => handlers(operation)(input, CALLER);
  async function sweep() {
    for (const id of contents) while ((await dropExpired(store, id)) <= clock.nowMs);
  }
  return { clock, redis, call, sweep };
}

it.each([
  ["standard", "", {}],
  ["FIFO", ".fifo", { FifoQueue: "true", ContentBasedDeduplication: "true" }],
])("a %s queue gives all that is due and nothing else, and leaves nothing behind", async (_, suffix, kind) => {
  const random = randomFrom(SEED);
  const { clock, redis, call, sweep } = openSqs();
  const dead = await call("CreateQueue", { QueueName: `dead${suffix}`, Attributes: kind });
  const deadLetterTargetArn = `arn:aws:sqs:us-east-1:000000000000:dead${suffix}`;
  const RedrivePolicy = JSON.stringify({ deadLetterTargetArn, maxReceiveCount: 3 });
  const Attributes = { ...kind, RedrivePolicy, DelaySeconds: "2", MessageRetentionPeriod: "100" };
  const queue = await call("CreateQueue", { QueueName: `work${suffix}`, Attributes });
  let held = [];
  let givenUp = 0;
  const isHidden = ({ visibleAtMs }) => visibleAtMs > clock.nowMs;
  const isBlocked = ({ group }) => suffix && held.some((each) => each.group === group && each.count && isHidden(each));
  const inFlight = () => held.filter((each) => each.count && isHidden(each));
  const countsOf = async (url) => (await call("GetQueueAttributes", { ...url, AttributeNames: ["All"] })).Attributes;

  const steps = {
    async send(body) {
      const group = random.pick(["a", "b|", "c"]);
      await call("SendMessage", { ...queue, MessageBody: body, MessageGroupId: group });
      held.push({ body, group, count: 0, sentAtMs: clock.nowMs, visibleAtMs: clock.nowMs + 2_000 });
    },
    async receive() {
      const due = held.filter((each) => !isHidden(each) && !isBlocked(each));
      const request = { ...queue, MaxNumberOfMessages: random.between(1, 10), VisibilityTimeout: 5 };
      const answers = await Promise.all([1, 2, 3].map(() => call("ReceiveMessage", request)));
      for (const { Messages = [] } of answers) {
        const given = Messages.map(({ Body }) => due.find(({ body }) => body === Body));
        expect(given.every((each) => each && each.count < 3 && !isBlocked(each) && !isHidden(each))).toBe(true);
        for (const { group } of suffix ? given : []) {
          const [run, line] = [given, held].map((list) =>
            list.filter((each) => each.group === group && each.count < 3),
          );
          expect(run).toEqual(line.slice(0, run.length));
        }
        for (const [i, each] of given.entries()) {
          Object.assign(each, { count: each.count + 1, visibleAtMs: clock.nowMs + 5_000 });
          each.ReceiptHandle = Messages[i].ReceiptHandle;
        }
      }
      if (answers.some(({ Messages }) => !Messages)) {
        expect(held.filter((each) => !isHidden(each) && !isBlocked(each) && each.count < 3)).toEqual([]);
      }
      const moved = await call("ReceiveMessage", { ...dead, MaxNumberOfMessages: 10 });
      for (let { Messages } = moved; Messages; { Messages } = await call("ReceiveMessage", dead)) {
        for (const { Body, ReceiptHandle } of Messages) {
          expect(due.find(({ body }) => body === Body)).toMatchObject({ count: 3 });
          held = held.filter(({ body }) => body !== Body);
          givenUp++;
          await call("DeleteMessage", { ...dead, ReceiptHandle });
        }
      }
    },
    async remove() {
      const message = random.pick(inFlight());
      if (message) await call("DeleteMessage", { ...queue, ReceiptHandle: message.ReceiptHandle });
      held = held.filter((each) => each !== message);
    },
    async postpone() {
      const [message, VisibilityTimeout] = [random.pick(inFlight()), random.between(0, 60)];
      if (!message) return;
      await call("ChangeMessageVisibility", { ...queue, ReceiptHandle: message.ReceiptHandle, VisibilityTimeout });
      message.visibleAtMs = clock.nowMs + VisibilityTimeout * 1_000;
    },
    async wait() {
      clock.nowMs += random.between(1, 6) * 1_000;
      await sweep();
      held = held.filter(({ sentAtMs }) => clock.nowMs - sentAtMs < 100_000);
    },
  };
  for (let step = 0; step < 800; step++) {
    await steps[random.pick(["send", ...Object.keys(steps)])](`message ${step}`);
    expect(await countsOf(queue)).toMatchObject({
      ApproximateNumberOfMessages: `${held.filter((each) => !isHidden(each)).length}`,
      ApproximateNumberOfMessagesNotVisible: `${inFlight().length}`,
      ApproximateNumberOfMessagesDelayed: `${held.filter((each) => !each.count && isHidden(each)).length}`,
    });
  }
  expect(givenUp).toBeGreaterThan(0);

  await steps.send("purged");
  await call("PurgeQueue", queue);
  await steps.send("deleted with its queue");
  for (const url of [queue, dead]) await call("DeleteQueue", url);
  clock.nowMs += 301_000;
  await sweep();
  expect([...redis.records.keys()]).toEqual([]);
});

it("forgets a FIFO message after five minutes, and a purge or a deleted queue after one", async () => {
  const { clock, call } = openSqs();
  const create = () => call("CreateQueue", { QueueName: "q.fifo", Attributes: { FifoQueue: "true" } });
  const queue = await create();
  const send = () =>
    call("SendMessage", { ...queue, MessageBody: "a", MessageGroupId: "g", MessageDeduplicationId: "d" });
  const first = await send();
  clock.nowMs += 299_000;
  await call("PurgeQueue", queue);
  expect(await send()).toEqual(first);
  clock.nowMs += 1_000;
  expect((await send()).MessageId).not.toBe(first.MessageId);
  await expect(call("PurgeQueue", queue)).rejects.toMatchObject({
    code: "AWS.SimpleQueueService.PurgeQueueInProgress",
  });
  clock.nowMs += 59_000;
  await call("PurgeQueue", queue);
  await call("DeleteQueue", queue);
  await expect(create()).rejects.toMatchObject({ code: "AWS.SimpleQueueService.QueueDeletedRecently" });
  clock.nowMs += 60_000;
  expect(await create()).toEqual(queue);
});
