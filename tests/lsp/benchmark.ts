// Times the server over the protocol, beside a Langium server (langium/) that is given the same texts and requests.
// Arguments: `muster` to leave the peer out, and the sizes in lines. Prints a Markdown table of medians.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import * as path from "node:path";
import { pathToFileURL } from "node:url";
import type { CompletionList, Diagnostic, WorkspaceEdit } from "vscode-languageclient";
import type { Picture } from "../../vscode-extension/src/protocol";
import { capabilities, Editor, positionAt, root, temporaryFolder } from "./client";

const linesInKind = 20;
const linesInModule = 100;
const patience = 600_000;

const base = "abstract agent Animal {\n  attribute energy: real = 10\n  action rest { energy += 1 }\n}\n";
const kind = (number: number) => `agent Kind${number} extends Animal {
  attribute weight: real = ${number}
  attribute age: real = 0
  /// Gains weight.
  action eat { weight += energy * 0.1 + 2 }
  action grow { age += 1 }
  test hungry = energy < weight / 2
  test old = age > 20
  activity live {
    start -> grow
    grow -> hungry
    hungry -[yes]-> eat
    hungry -[no]-> old
    eat -> old
    old -[yes]-> rest
    old -[no]-> end
    rest -> end
  }
  step { live }
}
`;

/** The files of a model of that size, and the one in its middle, which is edited. */
function generate(lines: number, split: boolean): { files: Map<string, string>; edited: string } {
  const kinds = Array.from({ length: lines / linesInKind }, (_, number) => kind(number));
  if (!split)
    return { files: new Map([["main.muster", `model Big\n${base}${kinds.join("")}`]]), edited: "main.muster" };
  const files = new Map([["base.muster", base]]);
  while (kinds.length > 0) files.set(`part${files.size}.muster`, kinds.splice(0, linesInModule / linesInKind).join(""));
  const edited = `part${files.size >> 1}.muster`;
  files.set("main.muster", `model Big\n${[...files.keys()].map((name) => `use "${name}"\n`).join("")}`);
  return { files, edited };
}

async function median(rounds: number, work: (round: number) => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  for (let round = -1; round < rounds; ++round) {
    const began = performance.now();
    await work(round + 1);
    if (round >= 0) times.push(performance.now() - began); // The first round warms up.
  }
  return times.sort((a, b) => a - b)[rounds >> 1] ?? NaN;
}

async function measure(peer: boolean, lines: number, split: boolean): Promise<(number | undefined)[]> {
  const langium = ["--max-old-space-size=8192", path.join(root, "tests/lsp/langium/server.mjs")];
  const editor = peer
    ? new Editor(temporaryFolder(), spawn(process.execPath, langium, { stdio: ["pipe", "pipe", "inherit"] }))
    : new Editor();
  const { files, edited } = generate(lines, split);
  for (const [name, text] of files) editor.write(name, text);
  const text = files.get(edited) ?? "";
  const place = (sought: string) =>
    positionAt(text, text.indexOf(sought, text.indexOf("agent Kind", text.length >> 1)));
  const [use, declaration, edge] = [place("energy * 0.1"), place("hungry ="), place("grow -> hungry")];
  const textDocument = { uri: editor.uri(edited) };
  let version = 1;
  const replace = (start: typeof use, length: number, newText: string) => {
    const range = { start, end: { line: start.line, character: start.character + length } };
    editor.inbox = [];
    editor.notify("textDocument/didChange", {
      textDocument: { ...textDocument, version: ++version },
      contentChanges: [{ range, text: newText }],
    });
  };
  const faults = (count: number) =>
    editor.take(
      "diagnostics",
      ({ method, params }) => {
        const published = params as { uri: string; diagnostics: Diagnostic[] };
        return (
          method === "textDocument/publishDiagnostics" &&
          editor.nameOf(published.uri) === edited &&
          published.diagnostics.filter(({ severity }) => severity === 1).length === count
        );
      },
      patience,
    );

  const workspaceFolders = [{ name: "model", uri: pathToFileURL(editor.folder).href }];
  await editor.ask("initialize", { processId: null, rootUri: null, workspaceFolders, capabilities });
  editor.notify("initialized", {});
  editor.open(edited);
  await faults(0);
  const rounds = peer && lines > 10_000 ? 3 : 11;
  // Every round count is odd, so with the warm-up the name ends as it began.
  const diagnostics = await median(rounds, (round) => {
    replace(use, 1, round % 2 ? "e" : "x");
    return faults(round % 2 ? 0 : 1);
  });
  const completion = await median(rounds, async (round) => {
    replace({ line: use.line, character: use.character + "energy * 0.".length }, 1, String(round % 10));
    const position = { line: use.line, character: use.character + 2 };
    const { items } = await editor.ask<CompletionList>("textDocument/completion", { textDocument, position }, patience);
    assert(items.some(({ label }) => label === "energy"));
  });
  const rename = await median(rounds, async () => {
    const params = { textDocument, position: declaration, newName: "starving" };
    const { changes = {} } = await editor.ask<WorkspaceEdit>("textDocument/rename", params, patience);
    assert.equal(Object.values(changes).flat().length, 4);
  });
  const preview = peer
    ? undefined
    : await median(rounds, async (round) => {
        const [old, target] = round % 2 ? ["old   ", "hungry"] : ["hungry", "old   "];
        replace({ line: edge.line, character: edge.character + "grow -> ".length }, old.length, target);
        const { elements } = await editor.ask<Picture>("muster/diagram", { textDocument, position: edge });
        assert(elements.some(({ from, to }) => from === "grow" && to === target.trim()));
      });
  const peak = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${editor.child.pid ?? 0}/status`, "utf8"))?.[1]) / 1024;
  editor.child.kill("SIGKILL");
  return [diagnostics, completion, rename, preview, peak];
}

async function main(): Promise<void> {
  const given = process.argv.slice(2).map(Number).filter(Boolean);
  const short = (value: number) => Number(value.toPrecision(value < 10 ? 2 : 3)).toLocaleString("en");
  console.log("| Lines | Files | Diagnostics, ms | Completion, ms | Rename, ms | Preview, ms | Peak memory, MiB |");
  console.log("|---|---|---|---|---|---|---|");
  for (const lines of given.length > 0 ? given : [1000, 10_000, 100_000])
    for (const split of [false, true]) {
      const ours = await measure(false, lines, split);
      const theirs = process.argv.includes("muster") ? [] : await measure(true, lines, split);
      const cells = ours.map((value = NaN, column) => {
        const other = theirs[column];
        return short(value) + (other === undefined ? "" : ` / ${short(other)} (${short(other / value)}×)`);
      });
      console.log(`| ${[lines.toLocaleString("en"), generate(lines, split).files.size, ...cells].join(" | ")} |`);
    }
}

void main();
