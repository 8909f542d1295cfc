// Runs, which the server starts as child processes.
import assert from "node:assert/strict";
import type { RunEvent } from "../../vscode-extension/src/protocol";
import { type Editor, farmHeader, farmModel, session } from "./client";

async function next<Name extends RunEvent["event"]>(editor: Editor, name: Name): Promise<RunEvent & { event: Name }> {
  const { params } = await editor.take(
    name,
    ({ method, params }) => method === "muster/runEvent" && (params as RunEvent).event === name,
  );
  return params as RunEvent & { event: Name };
}

function lastValues(editor: Editor): unknown {
  const events = editor.inbox.flatMap(({ method, params }) =>
    method === "muster/runEvent" ? [params as RunEvent] : [],
  );
  return events.flatMap((event) => (event.event === "rows" ? event.rows : [])).at(-1)?.values;
}

session(
  "a run from a module is that of its model, in the scenario asked for",
  {
    "part.muster": "param rate: int = 1\nattribute total: int = 0 next total + rate",
    "main.muster":
      'model A\nuse "part.muster"\nclock { duration = 4 steps }\nscenario fast { rate = 10 }\nprobe p = total',
  },
  async (editor) => {
    await editor.ask("muster/run", { ...editor.document("part.muster"), scenario: "fast" });
    assert.deepEqual((await next(editor, "start")).probes, ["p"]);
    assert.equal((await next(editor, "end")).status, "ok");
    assert.deepEqual(lastValues(editor), [40]);
  },
);

session(
  "a run-time error is underlined until its file is edited",
  'model A\nclock { duration = 4 steps }\nagent B { step { log "é😀 {⟦1 div (2 - clock.step)⟧}" } }\nstart { create B }',
  async (editor) => {
    await editor.ask("muster/run", editor.document());
    editor.assertMarked((await next(editor, "error")).stack.slice(0, 1).map(({ location }) => location));
    assert.equal((await next(editor, "end")).status, "failed");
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
      await editor.ask("muster/run", editor.document());
      assert.match((await next(editor, "error")).message, message);
      assert.equal((await next(editor, "end")).status, "failed");
      editor.write("farm.hpp", farmHeader);
      await editor.ask("muster/run", editor.document());
      assert.equal((await next(editor, "end")).status, "ok");
      assert.deepEqual(lastValues(editor), [5]);
    },
  );

session(
  "a run that is stuck in C++ can be stopped",
  { "main.muster": farmModel, "farm.hpp": farmHeader.replace("cows /= 2;", "for (volatile bool on = true; on;) {}") },
  async (editor) => {
    await editor.ask("muster/run", editor.document());
    await next(editor, "start");
    await editor.ask("muster/stop");
    assert.equal((await next(editor, "end")).status, "interrupted");
  },
);

session("a module that no model uses is not run", "const a = 1", (editor) =>
  assert.rejects(editor.ask("muster/run", editor.document()), /not part of a model/),
);

session("a model with a fault is not run, and the fault is shown once", "model A\nconst a = ⟦b⟧", async (editor) => {
  await editor.ask("muster/run", editor.document());
  const { step, stack } = await next(editor, "error");
  assert.equal(step, undefined);
  editor.assertMarked(stack.map(({ location }) => location));
  assert.equal((await next(editor, "end")).status, "failed");
  assert.doesNotMatch(JSON.stringify(editor.inbox), /run-time-error/);
});
