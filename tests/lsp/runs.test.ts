// Runs, which the server starts as child processes, and the form that sets them up.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import type { WorkspaceEdit } from "vscode-languageclient";
import type { RunEvent, Setup, SetupForm } from "../../vscode-extension/src/live";
import { check, Editor, farmHeader, farmModel, muster, session } from "./client";

async function next<Name extends RunEvent["event"]>(
  editor: Editor,
  name: Name,
  status?: string,
): Promise<RunEvent & { event: Name }> {
  const { params } = await editor.take(`${name} ${status ?? ""}`, ({ method, params }) => {
    const event = params as { event: string; status?: string };
    return method === "muster/runEvent" && event.event === name && (!status || event.status === status);
  });
  return params as RunEvent & { event: Name };
}

async function play(editor: Editor, setup: Setup = {}, name?: string): Promise<void> {
  editor.inbox = editor.inbox.filter(({ method }) => method !== "muster/runEvent");
  await editor.ask("muster/run", { ...editor.document(name), setup });
  await editor.ask("muster/command", { command: "play" });
}

async function lastValues(editor: Editor): Promise<unknown> {
  await next(editor, "state", "finished");
  const events = editor.inbox.flatMap(({ method, params }) =>
    method === "muster/runEvent" ? [params as RunEvent] : [],
  );
  return events.flatMap((event) => (event.event === "rows" ? event.rows : [])).at(-1)?.values;
}

const composable = {
  "part.muster":
    '/// Added in each step.\nparam rate: int = 1 in 0..99\nparam who: text = "all"\nattribute total: int = 0 next total + rate',
  "main.muster":
    'model A\nuse "part.muster"\nclock { duration = 4 steps }\nscenario fast { rate = 10 }\nprobe p = total\nprobe w = who',
  "bonus.muster": "// Pays at the start.\nparam paid: bool = true\nstart { if paid { total += 1000 } }",
};

session("a run from a module is that of its model, as it was set up", composable, async (editor) => {
  await play(editor, { scenario: "fast", set: [["who", "-a b"]], with: ["bonus"], steps: "3" }, "part.muster");
  assert.deepEqual(await lastValues(editor), [1030, "-a b"]);
});

session("the form shows the values of the chosen scenario and modules", composable, async (editor) => {
  const form = await editor.ask<SetupForm>("muster/setup", {
    ...editor.document(),
    setup: { scenario: "fast", with: ["bonus"] },
  });
  assert.deepEqual(form.settings, [
    { name: "rate", value: "10", doc: "Added in each step.", range: "0..99", options: [] },
    { name: "who", value: "all", doc: "", range: "", options: [] },
    { name: "paid", value: "true", doc: "", range: "", options: ["true", "false"] },
  ]);
  assert.deepEqual(
    [form.scenarios, form.modules.slice(0, 1)],
    [["fast"], [{ name: "bonus", doc: "Pays at the start." }]],
  );
});

session("a saved set-up gives the results that it gave from the form", composable, async (editor) => {
  const save = (name: string, setup: Setup) =>
    editor.ask<{ edit: WorkspaceEdit; text: string }>("muster/saveSetup", { ...editor.document(), name, setup });
  const lastRow = (...args: string[]) =>
    execFileSync(muster, ["run", ...args], { cwd: editor.folder })
      .toString()
      .trim()
      .split("\n")
      .at(-1);
  await assert.rejects(save("wrong", { set: [["rate", "many"]] }), /many/);
  editor.apply((await save("mine", { scenario: "fast", set: [["who", "a {b}"]] })).edit);
  editor.write("main.muster", editor.text("main.muster"));
  assert.equal(lastRow("main.muster", "--scenario", "mine"), "4,40,a {b}");
  editor.write("paid.muster", (await save("paid_up", { set: [["rate", "2"]], with: ["bonus"] })).text);
  assert.equal(lastRow("paid.muster"), "4,1008,all");
  editor.write("both.muster", (await save("both", { scenario: "mine", with: ["bonus"] })).text);
  assert.equal(lastRow("both.muster"), "4,1040,a {b}");
  editor.write("both.muster", (await save("both", { scenario: "mine", set: [["rate", "3"]], with: ["bonus"] })).text);
  assert.equal(lastRow("both.muster"), "4,1012,a {b}");
  await assert.rejects(save("fast", {}), /already/);
  await assert.rejects(save("odd", { set: [["rate", "1 // two"]] }), /no value/);
});

session(
  "a run-time error is underlined until its file is edited",
  'model A\nclock { duration = 4 steps }\nagent B { step { log "é😀 {⟦1 div (2 - clock.step)⟧}" } }\nstart { create B }',
  async (editor) => {
    await play(editor);
    editor.assertMarked((await next(editor, "error")).stack.slice(0, 1).map(({ location }) => location));
    await next(editor, "state", "failed");
    assert.match((await editor.faults("main.muster", "run-time-error"))[0]?.message as string, /step 2, B/);
    editor.replace("main.muster", "2 -", "9 -");
    await editor.faults("main.muster");
  },
);

for (const [what, body, message] of [
  ["throws", "throw 1;", /exception/],
  ["crashes", "*static_cast<volatile int*>(nullptr) = 1;", /crash/],
] as const)
  session(
    `a primitive that ${what} ends only its run`,
    { "main.muster": farmModel, "farm.hpp": farmHeader.replace("cows /= 2;", body) },
    async (editor) => {
      await play(editor);
      assert.match((await next(editor, "error")).message, message);
      editor.write("farm.hpp", farmHeader);
      await play(editor);
      assert.deepEqual(await lastValues(editor), [5]);
    },
  );

session(
  "a run that is stuck in C++ can be stopped",
  { "main.muster": farmModel, "farm.hpp": farmHeader.replace("cows /= 2;", "for (volatile bool on = true; on;) {}") },
  async (editor) => {
    await play(editor);
    await next(editor, "state", "playing");
    await editor.ask("muster/stop");
    await next(editor, "end", "stopped");
  },
);

session(
  "a flood of rows and log lines is thinned, and its end is kept",
  'model A\nclock { duration = 100_000 steps }\nprobe p = clock.step\nstop { for n in 1..50_000 { log "line {n}" } }',
  async (editor) => {
    await play(editor);
    assert.deepEqual(await lastValues(editor), [100_000]);
    const events = editor.inbox.map(({ params }) => params as RunEvent);
    const lines = events.flatMap((event) => (event.event === "log" ? [event.text] : []));
    assert.deepEqual([lines[999], lines[1000], lines.at(-1)], ["line 1000", "… 48980 more lines", "line 50000"]);
  },
);

session(
  "a run that logs in every step is relayed in batches",
  'model Chatter\nclock { duration = 50_000 steps }\nstep { log "at {clock.step}" }\nprobe p = clock.step',
  async (editor) => {
    await play(editor);
    assert.deepEqual(await lastValues(editor), [50_000]);
    assert(editor.inbox.length < 25_000, `${editor.inbox.length} messages`);
  },
);

check("a server that is killed leaves no run behind", async () => {
  const editor = new Editor();
  editor.write("main.muster", "model A\nprobe p = clock.step");
  await editor.initialize();
  await play(editor, { steps: "1000000000" });
  await next(editor, "state", "playing");
  const tasks = `/proc/${editor.child.pid ?? 0}/task`;
  const run = readdirSync(tasks)
    .map((task) => readFileSync(`${tasks}/${task}/children`, "utf8"))
    .join("")
    .trim();
  const alive = () => existsSync(`/proc/${run}/fd/1`);
  assert(run && alive());
  editor.child.kill("SIGKILL");
  for (let waited = 0; alive() && waited < 3000; ++waited) await pause(10);
  assert(!alive());
});

session("a faulty value in the form is named", composable, async (editor) => {
  for (const value of ["2,5", "200", "many"]) {
    await play(editor, { set: [["rate", value]] });
    assert.match((await next(editor, "error")).message, /^the value of `rate`: /);
  }
});

session("a module that no model uses is not run", "const a = 1", (editor) =>
  assert.rejects(play(editor), /not part of a model/),
);

session("a model with a fault is not run, and the fault is shown once", "model A\nconst a = ⟦b⟧", async (editor) => {
  await play(editor);
  const { step, stack } = await next(editor, "error");
  assert.equal(step, undefined);
  editor.assertMarked(stack.map(({ location }) => location));
  await next(editor, "end", "failed");
  assert.doesNotMatch(JSON.stringify(editor.inbox), /run-time-error/);
});
