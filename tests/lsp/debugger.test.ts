import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { mkdtempSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { check, frame, muster, Peer, temporaryFolder } from "./client";

const meadow = `model Meadow
param limit: int = 9
clock { duration = 5 steps }
agent Sheep {
  attribute energy: real = id
  attribute luck: real = 0
  test rich = energy > 6
  action eat(amount: real) {
    var bite = amount * 2
    energy += bite
    luck = uniform(0, 1) + 1 div (limit - clock.step)
  }
  activity live {
    node graze = eat(1)
    start -> rich
    rich -[yes]-> end
    rich -[no]-> graze -> end
  }
  states mood {
    state calm
    state glad
    start -> calm
    calm -[rich]-> glad
  }
  step { live }
}
start { create 3 Sheep }
probe energy = sum(Sheep, it.energy)
probe luck = sum(Sheep, it.luck)
`;

const folder = temporaryFolder();

interface Packet {
  event?: string;
  command?: string;
  request_seq?: number;
  success?: boolean;
  message?: string;
  body?: unknown;
}
interface Variable {
  name: string;
  value: string;
  variablesReference: number;
}

class Debugger extends Peer {
  readonly file = path.join(mkdtempSync(path.join(folder, "run")), "meadow.muster");
  private sequence = 0;

  constructor(
    readonly text: string,
    readonly child = spawn(muster, ["dap"], { stdio: ["pipe", "pipe", "inherit"] }),
  ) {
    super(child.stdout, child.stdin);
    writeFileSync(this.file, text);
  }

  /** Gives the request's number, without waiting for its answer. */
  post(command: string, args: unknown = {}): number {
    this.send({ seq: ++this.sequence, type: "request", command, arguments: args });
    return this.sequence;
  }

  async request<Body>(command: string, args: unknown = {}): Promise<Body> {
    const seq = this.post(command, args);
    const answer = (await this.take(command, (each) => (each as Packet).request_seq === seq)) as Packet;
    if (!answer.success) throw new Error(`${answer.message ?? ""}: ${JSON.stringify(answer.body)}`);
    return answer.body as Body;
  }

  async event<Body>(name: string): Promise<Body> {
    return ((await this.take(name, (each) => (each as Packet).event === name)) as Packet).body as Body;
  }

  async launch(settings = {}, introduced = false): Promise<void> {
    if (!introduced) await this.request("initialize", { adapterID: "muster" });
    this.post("launch", { program: this.file, ...settings });
    await this.event("initialized");
  }

  breakAt(text?: string, extra = {}): Promise<unknown> {
    const line = this.text.split("\n").findIndex((each) => each.includes(text ?? "")) + 1;
    return this.request("setBreakpoints", {
      source: { path: this.file },
      breakpoints: text ? [{ line, ...extra }] : [],
    });
  }

  async top(): Promise<{ id: number; name: string; line: number }> {
    const { stackFrames } = await this.request<{ stackFrames: { id: number; name: string; line: number }[] }>(
      "stackTrace",
    );
    assert(stackFrames[0]);
    return stackFrames[0];
  }

  /** Gives why and where it next stops. */
  async go(command: string): Promise<string> {
    await this.request(command);
    const { reason } = await this.event<{ reason: string }>("stopped");
    const { threads } = await this.request<{ threads: { name: string }[] }>("threads");
    const { name, line } = await this.top();
    return `${reason}, ${threads[0]?.name ?? ""}, line ${line}: ${name}`;
  }

  async value(expression: string): Promise<string> {
    return (await this.request<{ result: string }>("evaluate", { expression, frameId: (await this.top()).id })).result;
  }

  async scope(name: string): Promise<number> {
    const { scopes } = await this.request<{ scopes: Variable[] }>("scopes", { frameId: (await this.top()).id });
    return scopes.find((each) => each.name === name)?.variablesReference ?? 0;
  }

  async printedToTheEnd(command = "continue"): Promise<string> {
    await this.request(command);
    await this.event("terminated");
    const printed = (this.inbox as Packet[]).filter(({ event }) => event === "output");
    return printed.map(({ body }) => (body as { output: string }).output).join("");
  }
}

function debugging(name: string, body: (run: Debugger) => Promise<void>, text = meadow): void {
  check(name, async () => {
    const run = new Debugger(text);
    try {
      await body(run);
    } finally {
      run.child.kill();
    }
  });
}

debugging("stops for one agent, steps both ways, and ends as a plain run does", async (run) => {
  await run.launch();
  await run.breakAt("energy += bite", { condition: "id == 2" });
  assert.equal(await run.go("configurationDone"), "breakpoint, Step 1, line 10: Sheep.eat (Sheep 2)");
  assert.equal(await run.value("bite"), "2");
  assert.equal(await run.value("sum(Sheep, it.energy) + bite + round(uniform(0, 0.1))"), "10");
  await assert.rejects(run.value("enrgy"), /enrgy/);
  assert.equal(await run.go("next"), "step, Step 1, line 11: Sheep.eat (Sheep 2)");
  assert.equal(await run.value("energy"), "4");
  assert.equal(await run.go("stepBack"), "breakpoint, Step 1, line 10: Sheep.eat (Sheep 2)");
  assert.equal(await run.value("energy"), "2");
  assert.equal(await run.go("stepOut"), "step, Step 1, line 7: Sheep.rich (Sheep 3)");
  assert.equal(await run.go("next"), "step, Step 1, line 25: Sheep.step (Sheep 3)");
  assert.match(await run.go("stepIn"), /Sheep.live, at rich \(Sheep 3\)/);
  assert.match(await run.go("continue"), /^breakpoint, Step 2, line 10/);
  assert.match(await run.go("reverseContinue"), /^breakpoint, Step 1, line 10/);
  assert.match(await run.go("reverseContinue"), /^entry, Step 0, line 27/);
  await run.breakAt();
  const plain = spawnSync(muster, ["run", run.file], { encoding: "utf8" }).stdout.trim().split(/[\n,]/);
  assert((await run.printedToTheEnd()).endsWith(`energy = ${plain.at(-2) ?? ""}\nluck = ${plain.at(-1) ?? ""}\n`));
});

debugging("stops at states, nodes and changes, and logs", async (run) => {
  await run.launch();
  await run.request("setFunctionBreakpoints", { breakpoints: [{ name: "glad" }] });
  assert.equal(await run.go("configurationDone"), "function breakpoint, Step 3, line 21: entering glad (Sheep 3)");
  await run.request("setFunctionBreakpoints", { breakpoints: [] });
  await run.breakAt("rich -[no]", { condition: "id == 1" });
  assert.match(await run.go("reverseContinue"), /^breakpoint, Step \d, line 15: Sheep.live, at rich \(Sheep 1\)/);
  await run.breakAt();
  const { dataId } = await run.request<{ dataId: string }>("dataBreakpointInfo", {
    variablesReference: await run.scope("Sheep 1"),
    name: "energy",
  });
  await run.request("setDataBreakpoints", { breakpoints: [{ dataId }] });
  assert.match(await run.go("continue"), /^data breakpoint, Step \d, line 10: energy has changed \(Sheep 1\)/);
  await run.breakAt("step { live }", { logMessage: 'sheep "{id}" has {energy}', condition: "id == 1" });
  await run.request("setDataBreakpoints", { breakpoints: [] });
  assert.match(await run.printedToTheEnd(), /sheep "1" has 7\n/);
});

debugging("a value that is set stays set through replays", async (run) => {
  await run.launch();
  await run.breakAt("energy += bite", { condition: "id == 1 and clock.step == 2" });
  await run.go("configurationDone");
  await run.request("setVariable", { variablesReference: await run.scope("Locals"), name: "bite", value: "100" });
  await run.request("setVariable", { variablesReference: await run.scope("Sheep 1"), name: "energy", value: "1000" });
  await run.go("next");
  assert.equal(await run.value("energy * 1"), "1100");
  assert.match(await run.printedToTheEnd(), /energy = 1115\n/);
});

debugging("a value that is set holds when later steps are replayed, and goes when it is set anew", async (run) => {
  const setEnergy = async (value: string) =>
    run.request("setVariable", { variablesReference: await run.scope("Sheep 1"), name: "energy", value });
  await run.launch();
  await run.breakAt("step { live }", { condition: "id == 1" });
  await run.go("configurationDone");
  await setEnergy("1000");
  for (let step = 2; step <= 4; ++step) await run.go("continue");
  assert.equal(await run.value("energy + 1"), "1001");
  await setEnergy("2000");
  for (const step of [3, 2]) assert.match(await run.go("reverseContinue"), new RegExp(`Step ${step}`));
  assert.equal(await run.value("energy + 2"), "1002");
  await setEnergy("3000");
  await run.breakAt();
  assert.match(await run.printedToTheEnd(), /energy = 3015\n/);
});

debugging("follows the client's way of counting and naming, and gives the stack in pieces", async (run) => {
  interface Stack {
    totalFrames: number;
    stackFrames: { name: string; line: number; column: number; source: { path: string }; musterPart?: unknown }[];
  }
  const uri = pathToFileURL(run.file).href;
  await run.request("initialize", { linesStartAt1: false, columnsStartAt1: false, pathFormat: "uri" });
  assert.deepEqual(await run.request("threads"), { threads: [] });
  run.post("launch", { program: uri });
  await run.request("setBreakpoints", { source: { path: uri }, breakpoints: [{ line: 9 }] });
  assert.deepEqual(await run.request("setDataBreakpoints", { breakpoints: [{ dataId: "stale" }] }), {
    breakpoints: [{ verified: false, reason: "failed", message: "The model has nothing of that name." }],
  });
  await run.go("configurationDone");
  const { stackFrames: all, totalFrames } = await run.request<Stack>("stackTrace");
  assert.deepEqual([all[0]?.line, all[0]?.column, all[0]?.source.path, totalFrames], [9, 4, uri, all.length]);
  const { stackFrames: piece } = await run.request<Stack>("stackTrace", { startFrame: 1, levels: 1 });
  assert.deepEqual(piece, [all[1]]);
  assert.equal(piece[0]?.name, "Sheep.live, at graze (Sheep 1)");
  assert.deepEqual(piece[0].musterPart, [run.file, 14, 5, 14, 24]);
});

debugging("run without debugging stops for nothing", async (run) => {
  await run.launch({ noDebug: true, stopOnEntry: true, set: { limit: 2 } });
  await run.breakAt("energy += bite");
  await assert.rejects(run.request("pause"), /cannot be paused/);
  assert.match(await run.printedToTheEnd("configurationDone"), /^Step 2: /);
  assert.deepEqual(await run.event("exited"), { exitCode: 1 });
});

debugging("an error stops the run with its state, and can be stepped back from", async (run) => {
  await run.launch({ set: { limit: 2 } });
  assert.match(await run.go("configurationDone"), /^exception, Step 2, line 11/);
  assert.equal(await run.value("limit - clock.step + bite"), "2");
  assert.match((await run.request<{ description: string }>("exceptionInfo")).description, /zero|0/);
  assert.match(await run.go("stepBack"), /^step, Step 2, line 11/);
  assert.match(await run.go("stepBack"), /^step, Step 2, line 10/);
});

debugging(
  "an endless turn can be paused, bad messages get errors, and the debugger ends with its editor",
  async (run) => {
    await run.request("initialize");
    await assert.rejects(run.request("stackTrace"), /no model is running/);
    for (const wrong of [{ program: 7 }, { program: run.file, stopOnEntry: "yes" }])
      await assert.rejects(run.request("launch", wrong), /wrong type/);
    await assert.rejects(run.request("launch", { program: run.file + "x" }), /meadow.musterx/);
    run.output.write(frame("[".repeat(100_000)));
    await run.launch({}, true);
    await run.request("configurationDone");
    await assert.rejects(run.request("variables", { variablesReference: 9 }), /notStopped.*pause the run first/);
    await assert.rejects(run.request("modules"), /has no request/);
    assert.match(await run.go("pause"), /^pause, Step 0, line 3/);
    await assert.rejects(run.request("variables", { variablesReference: 9 }), /moved on/);
    await run.request("continue");
    const exited = new Promise((resolve) => run.child.on("exit", resolve));
    run.output.end();
    assert.equal(await exited, 0);
  },
  "model Endless\nattribute turns: int = 0\nstart { while true { turns += 1 } }\n",
);

debugging("keeps to the protocol's rules on the first message, errors, frames and paging", async (run) => {
  run.output.write(frame("{}"));
  await run.launch();
  assert.deepEqual(run.inbox, []);
  await assert.rejects(run.request("initialize"), /already.*"format":"\{why\}"/);
  run.send({ seq: 900, type: "response", command: "disconnect", request_seq: 1, success: true });
  await run.request("setBreakpoints", { source: { path: run.file }, lines: [10] });
  assert.match(await run.go("configurationDone"), /^breakpoint, Step 1, line 10/);
  await assert.rejects(run.request("exceptionInfo"), /not stopped at an error/);
  for (const command of ["scopes", "evaluate"])
    await assert.rejects(run.request(command, { frameId: 99, expression: "limit" }), /no such frame/);
  const variablesReference = await run.scope("Sheep 1");
  const names = async (page: object) =>
    (await run.request<{ variables: Variable[] }>("variables", { variablesReference, ...page })).variables.map(
      ({ name }) => name,
    );
  assert.deepEqual(await names({ filter: "named" }), ["energy", "luck", "mood"]);
  assert.deepEqual(await names({ start: 1, count: 1 }), ["luck"]);
  for (const page of [{ start: 9 }, { filter: "indexed" }]) assert.deepEqual(await names(page), []);
  const frameId = (await run.top()).id;
  const info = (name: string) => run.request<{ description: string }>("dataBreakpointInfo", { frameId, name });
  assert.equal((await info("luck")).description, "luck of Sheep 1");
  assert.match((await info("bite")).description, /^Only an attribute/);
});

debugging("answers `launch` after `configurationDone`, and before the run says anything", async (run) => {
  await run.launch({ stopOnEntry: true });
  await run.breakAt("energy += bite");
  run.post("configurationDone");
  await run.event("stopped");
  assert.deepEqual(
    (run.inbox as Packet[]).map(({ command, success }) => [command, success]),
    [
      ["configurationDone", true],
      ["launch", true],
    ],
  );
});

debugging(
  "a search backwards can be paused, and passes over no breakpoint",
  async (run) => {
    await run.launch();
    const failure = await run.go("configurationDone");
    assert.match(failure, /^exception, Step 2000, line 7/);
    // A draw keeps the condition from being compiled in, so a whole search would take minutes.
    await run.breakAt("n = (n + b)", { condition: "uniform(0, 1) > 2" });
    run.post("reverseContinue");
    assert.equal(await run.go("pause"), failure);

    await run.request("reverseContinue");
    await pause(1000);
    const step = Number(/^(?:pause|exception), Step (\d+)/.exec(await run.go("pause"))?.[1]);
    assert(step > 2);
    await run.breakAt("turns += 1", { condition: `clock.step < ${step}` });
    assert.match(await run.go("reverseContinue"), new RegExp(`^breakpoint, Step ${step - 1}, line 5`));
    assert.equal(await run.value("turns"), String(step - 2));
  },
  `model Long
attribute n: int = 0
attribute turns: int = 0
step {
  turns += 1
  for b in 1..50_000 {
    n = (n + b) mod 997 + 1 div (2000 - clock.step + 50_000 - b)
  }
}
`,
);

debugging("finds a source by its reference, and sets no breakpoint on a line that has moved", async (run) => {
  await run.launch();
  assert.deepEqual(await run.request("source", { source: { name: "it" }, sourceReference: 1 }), { content: meadow });
  const set = async (line: number) => {
    const asked = { source: { sourceReference: 1 }, breakpoints: [{ line }] };
    return JSON.stringify(await run.request("setBreakpoints", asked));
  };
  writeFileSync(run.file, meadow.replace("    energy += bite", "    log bite\n    energy += bite"));
  assert.match(await set(11), /has changed.*"verified":false/);
  assert.match(await set(9), /"verified":true/);
  assert.match(await run.go("configurationDone"), /^breakpoint, Step 1, line 9/);
});

debugging("a logpoint never stops, even when it has no value", async (run) => {
  await run.launch();
  await run.breakAt("energy += bite", { logMessage: "{nonsense}" });
  assert.match(await run.printedToTheEnd("configurationDone"), /has no value here/);
});

const orchard = `model Orchard
clock { duration = 40 steps }
grid { width = 6, height = 6, wrap = true }
cell { attribute heat: int = id; step { heat = (heat + max(neighbours, it.heat)!) mod 50 } }
agent Bee {
  attribute load: int = 0
  step {
    wander
    var seen = 0
    for other in Bee within 1 {
      seen += other.load mod 3
    }
    load = (load + seen + random(0..3)) mod 40
    if id == 9 { log "bee in step {clock.step}" }
  }
}
start { create 20 Bee; log "begun" }
schedule { together(Cell); shuffled(Bee) }
stop { log "over" }
probe load = sum(Bee, it.load)
`;

debugging(
  "in a `together` phase, the cells whose turns have yet to come show their present values",
  async (run) => {
    await run.launch();
    await run.breakAt("heat = max", { condition: "id == 1 and sum(Cell, it.heat) == 3 * 102" });
    await run.go("configurationDone");
    assert.equal(await run.value("clock.step"), "3");
    assert.equal(await run.value("map(Cell, it.heat)"), "[102, 102, 102]");
  },
  `model Plate
clock { duration = 5 steps }
grid { width = 3, height = 1 }
cell {
  attribute heat: int = 100
  step { heat = max(neighbours, it.heat)! + 1 }
}
schedule { together(Cell) }
`,
);

// A draw keeps a condition from being compiled in, so the debugger then tests it at each pass.
for (const [line, condition] of [
  ["load = (", "id == 17 and load mod 7 == 0"],
  ["load = (", "seen > 3 and position.x == 2"],
  ["load = (", "count(Bee within 1) > 8"],
  ["seen +=", "other.load == 39 and id == 3"],
  ["heat = (", "heat == 7 and id < 9"],
] as const)
  check(`a run that hurries stops wherever \`${condition}\` holds, both ways, and logs each line once`, async () => {
    const stopsOf = async (condition: string) => {
      const run = new Debugger(orchard);
      try {
        await run.launch();
        const column = (orchard.split("\n").find((each) => each.includes(line)) ?? "").indexOf(line) + 1;
        const lines = [line, 'log "over"'].map((text) => orchard.slice(0, orchard.indexOf(text)).split("\n").length);
        const breakpoints = [{ line: lines[0], column, condition }, { line: lines[1] }];
        await run.request("setBreakpoints", { source: { path: run.file }, breakpoints });
        const stops = [await run.go("configurationDone")];
        while (!stops.at(-1)?.endsWith("stop")) stops.push(await run.go("continue"));
        for (const stop of stops.slice(0, -1).reverse()) assert.equal(await run.go("reverseContinue"), stop);
        await run.breakAt();
        const plain = spawnSync(muster, ["run", run.file], { encoding: "utf8" });
        const printed = await run.printedToTheEnd();
        assert.deepEqual(
          printed.match(/begun|bee in step \d+|over/g),
          plain.stderr.match(/begun|bee in step \d+|over/g),
        );
        assert(printed.endsWith(`load = ${plain.stdout.split(",").at(-1) ?? ""}`));
        return stops;
      } finally {
        run.child.kill();
      }
    };
    const stops = await stopsOf(condition);
    assert(stops.length > 1);
    assert.deepEqual(stops, await stopsOf(`uniform(0, 1) < 2 and ${condition}`));
  });

for (const [what, code] of [
  ["loops", "step { for a in 1..1_000_000 { for b in 1..1_000_000_000 { n = (n * n + b) mod 997 } } }"],
  [
    "calls",
    "step { split(90) }\naction split(depth: int) { n = 1 - n; if depth > 0 { split(depth - 1); split(depth - 1) } }",
  ],
  [
    "turns",
    "agent Ant { attribute m: int = 0; step { for b in 1..200_000 { m = (m * m + b) mod 997 } } }\nstart { create 500_000 Ant }",
  ],
] as const)
  debugging(
    `a step with too many ${what} can be paused`,
    async (run) => {
      await run.launch();
      await run.request("configurationDone");
      await run.event("output");
      await pause(200);
      assert.match(await run.go("pause"), /^pause, Step 1, line [45]/);
    },
    `model Long\nattribute n: int = 0\nstart { log "begun" }\n${code}\n`,
  );
