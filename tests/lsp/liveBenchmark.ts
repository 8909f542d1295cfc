// Times a million agents in a run whose map is pulled through the server as the Run panel pulls it, beside the same
// run with no viewer. Painting is left out. Both are timed from the row of one step to that of the last.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { setTimeout as pause } from "node:timers/promises";
import type { RunEvent } from "../../vscode-extension/src/live";
import { Editor, muster } from "./client";

const [warmSteps, steps, rounds] = [100, 400, 3];
const model = `model Million
clock { duration = ${steps} steps }
grid { width = 2000, height = 2000, wrap = true }
agent Walker { attribute energy: real = 0; step { wander; energy += uniform(0, 1) } }
start { create 1_000_000 Walker }
probe energy = sum(Walker, it.energy)
`;

/** Gives milliseconds a step once it has been shown the last row. */
function stopwatch(): (event: RunEvent) => number | undefined {
  let warm: { step: number; time: number } | undefined;
  return (event) => {
    const step = (event.event === "rows" && event.rows.at(-1)?.step) || 0;
    if (step >= warmSteps) warm ??= { step, time: performance.now() };
    return warm && step === steps ? (performance.now() - warm.time) / (steps - warm.step) : undefined;
  };
}

async function headless(editor: Editor): Promise<number> {
  const run = spawn(muster, ["run", "main.muster", "--events"], { cwd: editor.folder });
  const watch = stopwatch();
  let pace: number | undefined;
  for await (const line of createInterface(run.stdout)) pace ??= watch(JSON.parse(line) as RunEvent);
  return pace ?? NaN;
}

async function watched(editor: Editor): Promise<[pace: number, frames: number]> {
  const pull = () => editor.ask("muster/command", { command: "frame", id: 1, width: 600, height: 400 });
  const watch = stopwatch();
  await editor.ask("muster/run", editor.document());
  await editor.ask("muster/command", { command: "play" });
  await pull();
  for (let frames = 0; ;) {
    const event = (await editor.take("event", ({ method }) => method === "muster/runEvent")).params as RunEvent;
    const pace = watch(event);
    if (pace) return [pace, frames];
    if (event.event !== "reply") continue;
    ++frames;
    void pause(16).then(pull);
  }
}

async function main(): Promise<void> {
  const editor = new Editor();
  editor.write("main.muster", model);
  await editor.initialize();
  for (let round = 0; round < rounds; ++round) {
    const alone = await headless(editor);
    const [pace, frames] = await watched(editor);
    await editor.ask("muster/stop");
    await editor.take("end", ({ params }) => (params as RunEvent).event === "end");
    editor.inbox = [];
    const share = Math.round((100 * alone) / pace);
    console.log(
      `${alone.toFixed(1)} ms a step alone, ${pace.toFixed(1)} watched (${frames} frames): ${share}% of its speed`,
    );
  }
  await editor.shutDown();
}

void main();
