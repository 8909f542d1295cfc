// A model that is large enough to be answered from excerpts while it is typed in. tests/project holds those against
// the whole model; here they come over the protocol, and the whole model has the last word.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import * as path from "node:path";
import type { CompletionList, Diagnostic, WorkspaceEdit } from "vscode-languageclient";
import type { Picture } from "../../vscode-extension/src/protocol";
import { Editor, positionAt, randomSource, session } from "./client";

const kind = (number: number) => `agent Kind${number} extends Animal {
  attribute weight: real = ${number}
  attribute rival: Kind${number < 200 ? (number + 7) % 200 : number}? = none
  action eat { weight += energy + (rival?.weight ?? 0) }
  test hungry = energy < weight
  activity live {
    start -> hungry
    hungry -[yes]-> eat -> end
    hungry -[no]-> end
  }
}
`;
const part = (first: number) => Array.from({ length: 50 }, (_, place) => kind(first + place)).join("");
// The second is large by itself, so that its old tree is let go as a check begins.
const parts = {
  "a.muster": part(0),
  "b.muster": part(50) + part(200) + part(250),
  "c.muster": part(100),
  "d.muster": part(150),
};
const uses = Object.keys(parts).map((name) => `use "${name}"\n`);
const files = {
  ...parts,
  "main.muster": `model Large\n${uses.join("")}abstract agent Animal { attribute energy: real = 1 }\n`,
};

const at = (editor: Editor, text: string, further = 0) => ({
  ...editor.document("a.muster"),
  position: positionAt(editor.text("a.muster"), editor.text("a.muster").indexOf(text) + further),
});

/** Keeps what was last said of each file, up to the end of a check that began after all that was sent. */
async function settle(editor: Editor, said: Map<string, Diagnostic[]>): Promise<void> {
  await editor.ask("textDocument/hover", at(editor, "agent"));
  editor.inbox = editor.inbox.filter(({ method }) => method !== "muster/checked");
  editor.edit("a.muster", { start: { line: 0, character: 0 }, end: { line: 0, character: 0 } }, "");
  await editor.take("the end of a check", ({ method }) => method === "muster/checked");
  for (const { method, params } of editor.inbox.splice(0)) {
    const { uri, diagnostics } = params as { uri: string; diagnostics: Diagnostic[] };
    if (method === "textDocument/publishDiagnostics") said.set(editor.nameOf(uri), diagnostics);
  }
}

session("typing in a large model is answered before the whole is checked", files, async (editor) => {
  await editor.faults("a.muster");
  editor.replace("a.muster", "weight: real = 7", "mass: real = 7");
  await editor.faults("a.muster", "unknown-name", "unknown-name"); // Those of the kind itself,
  await editor.faults("a.muster", "unknown-name", "unknown-name", "unknown-name"); // then that of its rival.

  editor.replace("a.muster", "rival?.weight", "rival?.m");
  const { items } = await editor.ask<CompletionList>("textDocument/completion", at(editor, "rival?.m", 8));
  assert(items.some(({ label }) => label === "mass"));
  editor.replace("a.muster", "eat -> end", "eat -> hungry");
  const picture = await editor.ask<Picture>("muster/diagram", at(editor, "eat -> hungry"));
  assert.equal(picture.name, "Kind0.live");
  assert(picture.elements.some(({ from, to }) => from === "eat" && to === "hungry"));
});

session("a rename in a large model reaches other files, and refuses a clash in one", files, async (editor) => {
  const rename = (text: string, newName: string) =>
    editor.ask<WorkspaceEdit>("textDocument/rename", { ...at(editor, text), newName });
  const { changes = {} } = await rename("weight: real = 0", "mass");
  assert.deepEqual(
    Object.keys(changes).map((uri) => editor.nameOf(uri)),
    ["a.muster", "d.muster"],
  );
  await assert.rejects(rename("weight: real = 0", "energy"), /already/);
  await assert.rejects(rename("Kind1 ", "Kind151"), /already taken/);
  editor.write("other.muster", 'model Other\nuse "main.muster"\nprobe heavy = sum(Kind0, it.weight)\n');
  assert((await rename("weight: real = 0", "mass")).changes?.[editor.uri("other.muster")]);
  rmSync(path.join(editor.folder, "other.muster"));
  assert.deepEqual((await rename("weight: real = 0", "mass")).changes, changes);
});

session("after bursts of random edits the faults are those that a new server finds", files, async (editor) => {
  const random = randomSource(3);
  const scraps = ["", "x", "}", "{", "\n", "weight", "Kind9", "."];
  const said = new Map<string, Diagnostic[]>();
  const fresh = new Map<string, Diagnostic[]>();
  await settle(editor, said);
  for (let burst = 0; burst < 12; ++burst) {
    if (burst % 3 === 0)
      for (const [name, text] of Object.entries(parts)) editor.replace(name, editor.text(name), text);
    for (let edit = 0; edit < 3; ++edit) {
      const name = Object.keys(parts)[random(4)] ?? "";
      const [text, start] = [editor.text(name), random(editor.text(name).length - 9)];
      editor.edit(
        name,
        { start: positionAt(text, start), end: positionAt(text, start + random(4)) },
        scraps[random(8)] ?? "",
      );
      await editor.ask("textDocument/completion", { ...editor.document(name), position: positionAt(text, start) });
    }
    await settle(editor, said);
    const other = new Editor(editor.folder);
    await other.initialize();
    for (const name of Object.keys(parts)) other.open(name, editor.text(name));
    await settle(other, fresh);
    await other.shutDown();
    assert.deepEqual(said, fresh, `burst ${burst}`);
  }
});
