// Times the server over the protocol, beside a Langium server (langium/) that is given the same texts and requests.
// Arguments: `muster` or `langium` to time only that one, `one` or `many` for the files, and the sizes in lines.
// Prints a Markdown table of medians.
import assert from "node:assert/strict";
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { openSync, readFileSync, readSync, writeFileSync, writeSync } from "node:fs";
import * as path from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import type { CompletionList, Diagnostic, TextEdit, WorkspaceEdit } from "vscode-languageclient";
import type { Picture } from "../../vscode-extension/src/protocol";
import { capabilities, frame, type Message, muster, positionAt, root, temporaryFolder } from "./client";

const linesInKind = 20;
const linesInModule = 100;

const base = "abstract agent Animal {\n  attribute energy: real = 10\n  action rest { energy += 1 }\n}\n";
const kind = (number: number) => `agent Kind${number} extends Animal {
  attribute weight: real = ${number}
  attribute age: real = 0
  attribute rival: Kind${Math.max(0, number - 1)}? = none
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
  while (kinds.length > 0) {
    const uses = ['use "base.muster"\n', files.size > 1 ? `use "part${files.size - 1}.muster"\n` : ""];
    files.set(`part${files.size}.muster`, [...uses, ...kinds.splice(0, linesInModule / linesInKind)].join(""));
  }
  const edited = `part${files.size >> 1}.muster`;
  files.set("main.muster", `model Big\n${[...files.keys()].map((name) => `use "${name}"\n`).join("")}`);
  return { files, edited };
}

/** A client that blocks on two pipes. An event loop would take longer over an answer than a quick server does. */
class Client {
  readonly child: ChildProcess;
  /** Whether the server has said that all is checked, which it may do before it answers a request. */
  checked = false;
  /** When it first wrote since this was cleared, and when it last read. Its own work on JSON is not timed. */
  began?: number;
  heard = 0;
  private readonly requests: number;
  private readonly answers: number;
  private readonly chunk = Buffer.alloc(1 << 16);
  private unread = Buffer.alloc(0);
  private lastId = 0;

  constructor(command: string[]) {
    const cwd = temporaryFolder();
    execFileSync("mkfifo", ["requests", "answers"], { cwd });
    this.child = spawn("sh", ["-c", 'exec "$@" <requests >answers', "sh", ...command], { cwd, stdio: "inherit" });
    this.requests = openSync(path.join(cwd, "requests"), "w");
    this.answers = openSync(path.join(cwd, "answers"), "r");
  }

  notify(method: string, params: object, id?: number): void {
    const bytes = frame(JSON.stringify({ jsonrpc: "2.0", id, method, params }));
    this.began ??= performance.now();
    writeSync(this.requests, bytes);
  }

  /** Passes over all messages before the first that fits. */
  until(fits: (message: Message) => boolean): Message {
    for (;;) {
      const header = /^Content-Length: (\d+)\r\n\r\n/.exec(this.unread.toString("latin1", 0, 40));
      const end = header ? header[0].length + Number(header[1]) : Infinity;
      if (header && end <= this.unread.length) {
        const message = JSON.parse(this.unread.toString("utf8", header[0].length, end)) as Message;
        this.unread = this.unread.subarray(end);
        if (message.method === "muster/checked") this.checked = true;
        if (fits(message)) return message;
      } else {
        const size = readSync(this.answers, this.chunk);
        this.heard = performance.now();
        assert(size > 0, "the server has gone");
        this.unread = Buffer.concat([this.unread, this.chunk.subarray(0, size)]);
      }
    }
  }

  ask(method: string, params: object): unknown {
    this.notify(method, params, ++this.lastId);
    return this.until((message) => message.id === this.lastId && !message.method).result;
  }

  /** The medians of the moments that `work` marks. It starts with an idle server, and ends once that is idle again. */
  async medians(rounds: number, work: (round: number, mark: () => void) => void): Promise<number[]> {
    const times: number[][] = [];
    for (let round = 0; round <= rounds; ++round) {
      await pause(20);
      const marks: number[] = [];
      this.began = undefined;
      work(round, () => marks.push(this.heard - (this.began ?? NaN)));
      if (round > 0) for (const [place, time] of marks.entries()) (times[place] ??= []).push(time); // The first warms up.
    }
    return times.map((column) => column.sort((a, b) => a - b)[rounds >> 1] ?? NaN);
  }
}

async function measure(peer: boolean, lines: number, split: boolean): Promise<(number | undefined)[]> {
  const langium = [process.execPath, "--max-old-space-size=8192", path.join(root, "tests/lsp/langium/server.mjs")];
  const client = new Client(peer ? langium : [muster, "lsp"]);
  const folder = temporaryFolder();
  const { files, edited } = generate(lines, split);
  for (const [name, text] of files) writeFileSync(path.join(folder, name), text);
  const text = files.get(edited) ?? "";
  const place = (sought: string) =>
    positionAt(text, text.indexOf(sought, text.indexOf("agent Kind", text.length >> 1)));
  const [use, declaration, edge] = [place("energy * 0.1"), place("hungry ="), place("grow -> hungry")];
  const textDocument = { uri: pathToFileURL(path.join(folder, edited)).href };
  let version = 1;
  const change = (edits: TextEdit[]) =>
    client.notify("textDocument/didChange", {
      textDocument: { ...textDocument, version: ++version },
      contentChanges: edits.map(({ range, newText }) => ({ range, text: newText })),
    });
  const replace = (start: typeof use, length: number, newText: string) =>
    change([{ range: { start, end: { line: start.line, character: start.character + length } }, newText }]);
  const settled = () => {
    if (!client.checked) client.until(() => client.checked);
    client.checked = false;
  };
  const faults = (count: number) => {
    client.until(({ method, params }) => {
      const published = params as { uri: string; diagnostics: Diagnostic[] };
      return (
        method === "textDocument/publishDiagnostics" &&
        published.uri.endsWith(`/${edited}`) &&
        published.diagnostics.filter(({ severity }) => severity === 1).length === count
      );
    });
    client.checked = false;
  };

  const workspaceFolders = [{ name: "model", uri: pathToFileURL(folder).href }];
  client.ask("initialize", { processId: null, rootUri: null, workspaceFolders, capabilities });
  client.notify("initialized", {});
  client.notify("textDocument/didOpen", { textDocument: { ...textDocument, languageId: "muster", version, text } });
  faults(0);
  settled();
  const rounds = peer && lines > 10_000 && !split ? 1 : peer ? 11 : 21;
  // Every round count is odd, so with the warm-up the text ends as it began.
  const [diagnostics, whole] = await client.medians(rounds, (round, mark) => {
    replace(use, 1, round % 2 ? "e" : "x");
    faults(round % 2 ? 0 : 1);
    mark();
    settled();
    mark();
  });
  const [completion] = await client.medians(rounds, (round, mark) => {
    replace({ line: use.line, character: use.character + "energy * 0.".length }, 1, String((round + 2) % 10));
    const position = { line: use.line, character: use.character + 2 };
    const { items } = client.ask("textDocument/completion", { textDocument, position }) as CompletionList;
    mark();
    assert(items.some(({ label }) => label === "energy"));
    settled();
  });
  const [answer, renamed] = await client.medians(rounds, (round, mark) => {
    const params = { textDocument, position: declaration, newName: round % 2 ? "peckish" : "famished" };
    const { changes = {} } = client.ask("textDocument/rename", params) as WorkspaceEdit;
    mark();
    const edits = Object.values(changes).flat();
    assert.equal(edits.length, 4);
    change(edits.sort((a, b) => b.range.start.line - a.range.start.line));
    faults(0);
    mark();
    settled();
  });
  const [preview] = peer
    ? []
    : await client.medians(rounds, (round, mark) => {
        const [old, target] = round % 2 ? ["old    ", "peckish"] : ["peckish", "old    "];
        replace({ line: edge.line, character: edge.character + "grow -> ".length }, old.length, target);
        const { elements, svg } = client.ask("muster/diagram", { textDocument, position: edge }) as Picture;
        mark();
        assert(elements.some(({ from, to }) => from === "grow" && to === target.trim()));
        assert(svg.includes(`edge&#45;grow&#45;${target.trim()}`));
        settled();
      });
  // A request that the server only has to refuse.
  const [floor] = await client.medians(21, (_, mark) => {
    client.ask("$/nothing", {});
    mark();
  });
  const peak = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${client.child.pid ?? 0}/status`, "utf8"))?.[1]) / 1024;
  client.child.kill("SIGKILL");
  return [diagnostics, whole, completion, answer, renamed, preview, floor, peak];
}

async function main(): Promise<void> {
  const wanted = (word: string, other: string) => process.argv.includes(word) || !process.argv.includes(other);
  const given = process.argv.slice(2).map(Number).filter(Boolean);
  const short = (value?: number) => (value ? Number(value.toPrecision(value < 10 ? 2 : 3)).toLocaleString("en") : "");
  const columns = [
    "Lines",
    "Files",
    "Faults",
    "Whole model",
    "Completion",
    "Rename",
    "Renamed",
    "Preview",
    "Floor",
    "Memory",
  ];
  console.log(`| ${columns.join(" | ")} |\n${"|---".repeat(columns.length)}|`);
  for (const lines of given.length > 0 ? given : [1000, 10_000, 100_000])
    for (const split of [false, true]) {
      if (!(split ? wanted("many", "one") : wanted("one", "many"))) continue;
      const ours = wanted("muster", "langium") ? await measure(false, lines, split) : [];
      const theirs = wanted("langium", "muster") ? await measure(true, lines, split) : [];
      const cells = columns.slice(2).map((_, column) => {
        const [value, other] = [ours[column], theirs[column]];
        return value && other ? `${short(value)} / ${short(other)} (${short(other / value)}×)` : short(value ?? other);
      });
      console.log(`| ${[lines.toLocaleString("en"), generate(lines, split).files.size, ...cells].join(" | ")} |`);
    }
}

void main();
