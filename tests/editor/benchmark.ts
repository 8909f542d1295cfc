// Times a million agents in a run that VS Code shows, beside the same run with no viewer while VS Code is idle. The two
// take turns to go on for a few seconds, each going first in every other round. Then it types in the editor during the
// run, and times how soon each letter appears. Arguments choose among the models.
import { spawn } from "node:child_process";
import { copyFileSync, mkdirSync } from "node:fs";
import * as path from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as pause } from "node:timers/promises";
import type { RunEvent } from "../../vscode-extension/src/live";
import { muster, root } from "../lsp/client";
import { code, inFolder, lineOf, pressInRun, runStatus, write } from "./sitting";

const [settling, measuring, rounds] = [300, 4000, Number(process.env.MUSTER_BENCH_ROUNDS ?? 21)];
const chosen = process.argv.slice(2);
const models = chosen.length > 0 ? chosen : ["walkers", "grazers", "foragers"];

const median = (values: number[]) => values.sort((a, b) => a - b)[values.length >> 1] ?? NaN;

/** A step, and when it was heard of. */
type Sighting = [step: number, milliseconds: number];

function paceOf(sightings: Sighting[]): number {
  const [first, last] = [sightings[0], sightings.at(-1)];
  return first && last ? (last[1] - first[1]) / (last[0] - first[0]) : NaN;
}

/** It is suspended between its turns. */
class Headless {
  private readonly run;
  private sightings: Sighting[] = [];

  constructor(file: string) {
    this.run = spawn(muster, ["run", file, "--events", "--engine", "native"], { cwd: code.folder });
    createInterface(this.run.stdout).on("line", (line) => {
      const { event, step } = JSON.parse(line) as { event: string; step: number };
      if (event === "progress") this.sightings.push([step, performance.now()]);
    });
  }

  async goOn(): Promise<number> {
    this.run.kill("SIGCONT");
    await pause(settling);
    this.sightings = [];
    await pause(measuring);
    this.run.kill("SIGSTOP");
    return paceOf(this.sightings);
  }

  end(): void {
    this.run.kill("SIGKILL");
  }
}

/** The page keeps the time itself, so that nothing polls it. */
async function watched(): Promise<{ pace: number; frames: number }> {
  await pressInRun("Play");
  await pause(settling);
  const { sightings, frames } = await code.run.locator("body").evaluate(async (_, measuring) => {
    const seen = { sightings: [] as Sighting[], frames: 0 };
    const listener = ({ data }: MessageEvent<RunEvent[]>) => {
      for (const event of data) {
        if (event.event === "reply") ++seen.frames;
        if (event.event === "state") seen.sightings.push([event.step, performance.now()]);
      }
    };
    window.addEventListener("message", listener);
    await new Promise((resolve) => setTimeout(resolve, measuring));
    window.removeEventListener("message", listener);
    return seen;
  }, measuring);
  await pressInRun("Pause");
  await runStatus("Paused");
  await pause(settling);
  return { pace: paceOf(sightings), frames };
}

async function compare(file: string): Promise<void> {
  await code.open(file);
  await code.goTo(lineOf(file, "// The diagram"), 5);
  await code.command("Muster: Show Diagram");
  await code.diagram.locator(".node").first().waitFor();
  await code.command("Muster: Start Model Paused");
  await runStatus("Paused at step 0 ");
  await code.run.getByText(file).waitFor();
  const headless = new Headless(file);
  const shares = [];
  // The first round lets both compile.
  for (let round = 0; round <= rounds; ++round) {
    const before = round % 2 ? await headless.goOn() : undefined;
    const { pace, frames } = await watched();
    const alone = before ?? (await headless.goOn());
    if (round === 0) continue;
    shares.push(Math.round((100 * alone) / pace));
    console.log(`  ${alone.toFixed(2)} ms a step alone, ${pace.toFixed(2)} watched, with ${frames} frames`);
  }
  headless.end();
  console.log(`${file} keeps ${median(shares)}% of its speed, the median of ${shares.join(", ")}`);
}

/** From each key to the frame that shows it, and from a wrong name to its error. */
async function typing(): Promise<string> {
  await code.open("other.muster");
  await code.goTo(2, 12);
  const [letters, faults] = [[], []] as [number[], number[]];
  for (let round = 0; round < 10; ++round) {
    await pause(100);
    const start = performance.now();
    await code.page.keyboard.press(round % 2 ? "Backspace" : "x");
    await code.page.evaluate(() => new Promise(requestAnimationFrame));
    letters.push(performance.now() - start);
    await code.page.waitForFunction(
      (count) => document.querySelectorAll(".squiggly-error").length === count,
      1 - (round % 2),
    );
    faults.push(performance.now() - start);
  }
  return `a letter shows in ${median(letters).toFixed(0)} ms, its error in ${median(faults).toFixed(0)} ms`;
}

async function main(): Promise<void> {
  mkdirSync(code.folder, { recursive: true });
  for (const name of models)
    copyFileSync(path.join(root, `tests/editor/models/${name}.muster`), inFolder(`${name}.muster`));
  write("other.muster", "const n = 1\nconst m = n\n");
  await code.start({ trusted: true });
  for (const name of models) await compare(`${name}.muster`);
  console.log(`With no run, ${await typing()}`);
  await pressInRun("Play");
  await runStatus("Step ");
  console.log(`While it runs, ${await typing()}`);
}

void main()
  .catch(async (error: unknown) => {
    await code.keepEvidence(path.join(root, "build/editor-failure/benchmark"));
    throw error;
  })
  .finally(() => code.stop());
