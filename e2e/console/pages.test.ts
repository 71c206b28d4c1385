import { describe, expect, it } from "vitest";
import { range, registerNodes } from "../batch/multi-node.ts";
import { createGate, createQueue, describeJob, endOf, jobReaches, until } from "../support/jobs.ts";
import { launch } from "../support/process.ts";
import { createService, registerScript } from "../support/services.ts";
import { TestSlipway, useSlipway } from "../support/slipway.ts";
import { chain, jobState, stateMachinesAt } from "../support/state-machines.ts";
import { useChromium } from "./tabs.ts";

const slipway = useSlipway();
const open = useChromium();
const openAt = (place, options) => open(slipway, `/_slipway/#/${place}`, options);
const MARKUP = "<img src=x onerror=alert(1)></script><b>bold</b>";

// One at a time: tabs that share a busy machine would each be slow enough to time out.
describe("the console", () => {
  it("goes live from an empty region to a queue's capacity, and filters jobs by keyboard in a link that can be shared", async () => {
    await using tab = await open(slipway, "/#/?region=eu-north-1");
    const { keyboard } = tab.page;
    await tab.shows("No job queues in this account and region");
    const clients = slipway.as({ region: "eu-north-1" });
    const queue = await createQueue(clients, { resources: { maxvCpus: 4 } });
    await queue.submit({ jobName: "train", script: "exec sleep 300" });
    await queue.submit({ jobName: "test-a", script: "exit 3" });
    await queue.submit({ jobName: "test-b" });
    await tab.shows("Exit code 3", "Recent jobs");
    await tab.shows("1 of 4 vCPUs", "Job queues");

    await keyboard.press("2");
    await tab.lists("Jobs", ["test-b", "test-a", "train"]);
    await keyboard.type("/TEST");
    await tab.lists("Jobs", ["test-b", "test-a"]);
    await tab.link("Failed").press("Enter");
    await tab.lists("Jobs", ["test-a"]);
    await tab.page.reload();
    await tab.lists("Jobs", ["test-a"]);
    expect(await tab.page.getByRole("searchbox").inputValue()).toBe("TEST");
    await keyboard.press("j");
    await keyboard.press("Enter");
    await tab.shows("exited with code 3");

    // The same job, sought in the wrong region.
    await tab.page.goto(tab.page.url().replace(/\?.*/, ""));
    await tab.shows("There is no job");
    await tab.link("000000000000 · eu-north-1").click();
    await tab.hasStatus("Failed");
  });

  it("offers a command that makes a first job in this account and region, as pasted", async () => {
    await using tab = await openAt("jobs?region=ca-central-1&account=111122223333");
    const pasted = await tab.page.locator(".empty > code").textContent();
    expect(await launch(["sh", "-c", pasted]).exited).toMatchObject({ code: 0, stdout: "hello\n" });
    await tab.lists("Jobs", ["busybox"]);
  });

  it("submits a job again once, though the first answer is lost", async () => {
    const clients = slipway.as({ region: "sa-east-1" });
    const id = await (await createQueue(clients)).submit({ jobName: "first" });
    await using tab = await openAt(`jobs/${id}?region=sa-east-1`);
    await tab.page.route("**/v1/submitjob", (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await tab.act("Submit again", "second");
    await tab.page.locator("dialog [role=alert]").waitFor();
    await tab.button("Submit").click();
    await tab.page.getByRole("heading", { name: "second" }).waitFor();
    await tab.page.goto(`${slipway.url}/_slipway/#/jobs?region=sa-east-1`);
    await tab.lists("Jobs", ["second", "first"]);
    await tab.page.getByRole("searchbox").fill(`arn:aws:batch:sa-east-1:000000000000:job/${id}:3`);
    await tab.lists("Jobs", ["first"]);
  });

  it("follows a job's logs through a retry, and keeps markup as text", async () => {
    const [gate, queue] = [createGate(slipway), await createQueue(slipway)];
    const script = `echo "${MARKUP} $AWS_BATCH_JOB_ATTEMPT"; ${gate.wait}; echo last; exit 3`;
    await using tab = await openAt(`jobs/${await queue.submit({ script, retryStrategy: { attempts: 2 } })}`);
    await tab.shows(`${MARKUP} 1`, "Logs");
    await tab.hasStatus("Running");
    gate.open();
    await tab.shows(`${MARKUP} 2last`, "Logs");
    await tab.hasStatus("Failed");
    await tab.lists("Attempts", ["1", "2"]);
    await tab.shows(/Submitted.*Starting.*Running.*to be retried.*attempt 2.*Running.*Failed/, "Timeline");
    await tab.link("Attempt 1").click();
    await tab.shows(`${MARKUP} 1last`, "Logs");
    expect(await tab.page.locator("main img, main b").count()).toBe(0);
  });

  it("shows the end of a long log, and reaches the rest without holding it all", async () => {
    const id = await (await createQueue(slipway)).submit({ script: "seq -f 'line %g.' 20000" });
    await endOf(slipway, id);
    await using tab = await openAt(`jobs/${id}`);
    await tab.shows("line 20000.", "Logs");
    await tab.button("Earlier lines").click();
    await tab.shows("line 19500.line 19501.", "Logs");
    await tab.button("Start").click();
    await tab.shows("line 1.line 2.", "Logs");
    await tab.button("Later lines").click();
    await tab.shows("line 500.line 501.", "Logs");
    expect(await tab.page.locator("[data-time]").count()).toBe(1_000);
  });

  it("draws dependencies, and terminates, cancels and submits again", async () => {
    const queue = await createQueue(slipway, { resources: { maxvCpus: 1 } });
    const first = await queue.submit({ jobName: "first", script: "exec sleep 300" });
    const second = await queue.submit({ jobName: "second", dependsOn: [{ jobId: first }] });
    await jobReaches(slipway, first, "RUNNING");
    await using tab = await openAt(`jobs/${second}`);

    await tab.act("Submit again", "not a name");
    await tab.page.locator("dialog [role=alert]").waitFor();
    await tab.page.locator("dialog input").fill("again");
    await tab.button("Submit").click();
    await tab.hasStatus("Runnable");
    await tab.act("Cancel", MARKUP);
    await tab.hasStatus("Failed");
    const again = await describeJob(slipway, tab.page.url().split("/").at(-1));
    expect(again).toMatchObject({ jobName: "again", isCancelled: true, statusReason: MARKUP });

    await tab.page.goBack();
    await tab.panel("Dependencies").getByRole("link", { name: "first Running" }).click();
    await tab.hasStatus("Running");
    await tab.act("Terminate", "enough");
    await tab.panel("Dependencies").getByRole("link", { name: "second Failed" }).waitFor();
    expect(await describeJob(slipway, first)).toMatchObject({ isTerminated: true, statusReason: "enough" });
  });

  it("draws 10,000 children, finds a failed one by keyboard or pointer, and repaints for the theme", async () => {
    const clients = slipway.as({ region: "us-west-2" });
    const queue = await createQueue(clients);
    await queue.hold();
    const id = await queue.submit({ arrayProperties: { size: 10_000 } });
    await jobReaches(clients, `${id}:9999`, "RUNNABLE");
    await using tab = await openAt(`jobs/${id}?region=us-west-2`, { colorScheme: "dark" });
    await tab.shows("10,000 runnable", "Children");
    await clients.batch.cancelJob({ jobId: `${id}:9001`, reason: "no" });
    await tab.shows("9,999 runnable", "Children");

    const canvas = tab.page.locator("canvas");
    await canvas.locator("..").press("f");
    await tab.shows("Child 9001: Failed", "Children");
    const [cell, grid] = [await tab.page.locator(".array i").boundingBox(), await canvas.boundingBox()];
    const point = { x: cell.x - grid.x + 4, y: cell.y - grid.y + 1 };
    const pixel = () =>
      canvas.evaluate((self, { x, y }) => [...self.getContext("2d").getImageData(x, y, 1, 1).data], point);
    const [red, green] = await pixel();
    expect(red - green).toBeGreaterThan(50);
    await tab.button("Use the light theme").click();
    await until(async () => expect((await pixel())[1]).toBeLessThan(green - 30));

    await canvas.locator("..").press("ArrowRight");
    await tab.shows("Child 9002: Runnable", "Children");
    await tab.page.keyboard.press("Enter");
    await tab.shows("child 9002");
    await tab.page.goBack();
    await canvas.click({ position: point });
    await tab.shows("child 9001");
    await tab.page.reload();
    await tab.button("Use the dark theme").waitFor();
  });

  it("lists a multi-node job's nodes, each with its logs", async () => {
    const jobDefinition = await registerNodes(slipway, 2, [
      range("0:", "echo node $AWS_BATCH_JOB_NODE_INDEX here; exec sleep 300"),
    ]);
    await using tab = await openAt(`jobs/${await (await createQueue(slipway)).submit({ jobDefinition })}`);
    await tab.lists("Nodes", ["Node 0 (main)", "Node 1"]);
    await tab.link("Node 1").click();
    await tab.shows("node 1 here", "Logs");
  });

  it("scales a service, and stops one of its tasks", async () => {
    const options = { "awslogs-group": "web", "awslogs-region": "us-east-1", "awslogs-create-group": "true" };
    const logConfiguration = { logDriver: "awslogs", options };
    const taskDefinition = await registerScript(slipway, "echo listening; exec sleep 300", { logConfiguration });
    await slipway.ecs.createCluster({ clusterName: "web" });
    const service = await createService(slipway, { cluster: "web", serviceName: "api", taskDefinition });
    await using tab = await openAt("clusters");
    await tab.link("web").click();
    await tab.link("api").click();
    await tab.act("Scale", "2");
    await tab.shows("2 of 2 running", "Deployments");

    await tab.panel("Tasks").locator("td a").first().click();
    await tab.shows("listening", "Logs");
    await tab.act("Stop", "replace it");
    await tab.hasStatus("Stopped");
    expect(await service.tasks("STOPPED")).toMatchObject([{ stoppedReason: "replace it" }]);
    await tab.link("api").click();
    await tab.link("Stopped").click();
    await tab.shows("replace it", "Tasks");
  });

  it("says what is wrong with a bad link, and asks nothing while it is hidden", async () => {
    await using tab = await openAt("jobs/nothing");
    await tab.shows("There is no job nothing");
    const pages = {
      "tasks/%E0": "There is no task %E0",
      [`clusters/${encodeURIComponent(MARKUP)}`]: /There is no cluster <img|could not be loaded/,
      "jobs?status=DONE": "This could not be loaded",
      "jobs?account=1": "account or region is not valid",
      constructor: "There is no such page",
      repairs: "Repairs",
    };
    for (const [place, text] of Object.entries(pages)) {
      await tab.page.goto(`${slipway.url}/_slipway/#/${place}`);
      await tab.page.locator("main", { hasText: text }).waitFor();
    }

    await tab.page.clock.install();
    await tab.page.reload();
    await tab.shows("process runtime");
    const setHidden = (value) =>
      tab.page.evaluate((value) => {
        Object.defineProperty(document, "hidden", { value, configurable: true });
        window.calls = 0;
        window.realFetch ??= fetch;
        window.fetch = (...args) => ++window.calls && window.realFetch(...args);
        document.dispatchEvent(new Event("visibilitychange"));
      }, value);
    await setHidden(true);
    await tab.page.clock.runFor(60_000);
    expect(await tab.page.evaluate(() => window.calls)).toBe(0);
    await setHidden(false);
    await until(async () => expect(await tab.page.evaluate(() => window.calls)).toBeGreaterThan(0));
  });

  it("draws an execution as it goes, with a link from a state to its job", async () => {
    const gate = createGate(slipway);
    const Work = jobState(await createQueue(slipway), `${gate.wait}; echo worked`, { ResultPath: null });
    const Again = {
      Type: "Choice",
      Choices: [{ Variable: "$.again", IsPresent: true, Next: "Work" }],
      Default: MARKUP,
    };
    const arn = await stateMachinesAt(slipway).start(chain({ Work, Again, [MARKUP]: { Type: "Succeed" } }));
    await using tab = await openAt("executions");
    await tab.link(arn.split(":").at(-1)).click();
    await tab.shows("State 'Work' waits for job");
    await tab.shows("Task · Running", "States");
    gate.open();
    await tab.shows(`${MARKUP}Succeed · Succeeded`, "States");
    await tab.panel("States").getByRole("link").first().click();
    await tab.shows("worked", "Logs");
  });

  it("says when there is no engine or no server, carries on afterwards, and lists what was repaired", async () => {
    await using own = await new TestSlipway().start(["--runtime", "docker"]);
    await using tab = await open(own, "/");
    await tab.shows("No container engine.");
    const id = await (await createQueue(own)).submit({ jobName: "survivor", script: "exec sleep 300" });
    await tab.link("survivor").waitFor();

    const samePort = ["--port", new URL(own.url).port];
    await own.stop("SIGKILL");
    await tab.shows("Slipway is not answering.");
    await tab.lists("Recent jobs", ["survivor"]);
    await own.start(samePort);
    await tab.shows("Running", "Recent jobs");
    await own.stop("SIGKILL");
    await own.start(samePort);

    await tab.link("Repairs").click();
    await tab.shows("A task outlived a restart", "Repairs");
    await tab.panel("Repairs").getByRole("link").first().click();
    await tab.link(id.slice(0, 8)).waitFor();
  });
});
