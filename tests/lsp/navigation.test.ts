// Definitions, references, rename, hierarchies, and what describes a whole file.
import assert from "node:assert/strict";
import type * as lsp from "vscode-languageclient";
import type { PrimitiveClass } from "../../vscode-extension/src/protocol";
import { farmHeader, farmModel, type Files, offsetAt, session } from "./client";

const farm = (model: [string, string], header: [string, string]) => ({
  "main.muster": farmModel.replace(...model),
  "farm.hpp": farmHeader.replace(...header),
});

const definitions: Record<string, Files> = {
  "a local": 'step { let ⟦a⟧ = 1; log "{‸a}" }',
  "a name in a module": { "main.muster": 'use "é b.muster"\nconst a = ‸b', "é b.muster": "const ⟦b⟧ = 1" },
  "a primitive": farm(["sell ->", "se‸ll ->"], ["sell()", "⟦sell⟧()"]),
  "a bound class": farm(["farm::Farmer", "farm::Far‸mer"], ["class Farmer", "class ⟦Farmer⟧"]),
  "the use of a primitive, from C++": farm(["sell ->", "⟦sell⟧ ->"], ["sell()", "se‸ll()"]),
  "nothing, from a built-in": "const a = sq‸rt(2)",
};
for (const [name, files] of Object.entries(definitions))
  session(`definition leads to ${name}`, files, async (editor) => editor.assertMarked(await editor.at("definition")));

for (const [name, files] of Object.entries({
  "into C++": farm(["sell ->", "⟦se‸ll⟧ ->"], ["sell()", "⟦sell⟧()"]),
  "out of C++": farm(["sell ->", "⟦sell⟧ ->"], ["sell()", "⟦se‸ll⟧()"]),
}))
  session(`references lead ${name}`, files, async (editor) => editor.assertMarked(await editor.at("references")));

/** Every marked range is a reference, and is renamed. */
const names: Record<string, Files> = {
  "an attribute": `agent A { attribute ⟦‸size⟧: real = 1 next ⟦size⟧ + 1; <<Perish>> { on = ⟦size⟧, at_most = 0 } }
    agent B { attribute size: int = 0 }
    start { create A { ⟦size⟧ = 2 }; log "é😀 size {sum(A, it.⟦size⟧)}" }`,
  "an operation with its overrides": `abstract agent A { abstract action ⟦eat⟧; activity a { start -> ⟦eat⟧ -> end } }
    agent B extends A { action ⟦‸eat⟧ {} }
    agent C extends B { action ⟦eat⟧ { super.⟦eat⟧ } }
    agent D { action eat {} }
    schedule { B.⟦eat⟧ }`,
  "a kind": `agent ⟦‸A⟧ { attribute other: ⟦A⟧? }; extend agent ⟦A⟧ {}; agent B extends ⟦A⟧ {}; link L between ⟦A⟧ {}
    stereotype S on ⟦A⟧ {}; start { create ⟦A⟧ }; schedule { shuffled(⟦A⟧) }`,
  "a param": "param ⟦‸n⟧: int = 1; set { ⟦n⟧ = 2 }; scenario s { ⟦n⟧ = 3 }; experiment e { vary ⟦n⟧ in [1, 2] }",
  "an enum's value": `enum E { ⟦‸dry⟧, wet }; attribute e: E = E.⟦dry⟧
    activity a { start -> e; e -[⟦dry⟧]-> end; e -[wet]-> end }`,
  "a state": "agent A { states m { state ⟦‸a⟧; start -> ⟦a⟧; ⟦a⟧ -> ⟦a⟧ }; test t = m is ⟦a⟧ }",
  "a declared node": "action f(n: int) {}; activity a { node ⟦‸twice⟧ = f(2); start -> ⟦twice⟧; ⟦twice⟧ -> end }",
  "a tag": 'stereotype S { tag ⟦‸rate⟧: real; constraint ⟦rate⟧ > 0, "no" }; agent A { <<S>> { ⟦rate⟧ = 1 } }',
  "a probe": 'probe ⟦‸p⟧ = 1; chart "p" { ⟦p⟧ }',
  "a scenario": "scenario ⟦‸a⟧ {}; scenario b extends ⟦a⟧ {}; experiment e { scenario = ⟦a⟧ }",
  "a start block": "start ⟦‸First⟧ {}; start Second after ⟦First⟧ {}",
  "a name that two models share": {
    "main.muster": 'model A\nuse "base.muster"\nagent B extends Base { action ⟦‸eat⟧ {} }',
    "other/c.muster": 'model C\nuse "../base.muster"\nagent C extends Base { action ⟦eat⟧ {}; step { ⟦eat⟧ } }',
    "base.muster": "agent Base { action ⟦eat⟧ {} }",
    "unrelated.muster": "model D\nagent Base { action eat {} }",
  },
};
for (const [name, files] of Object.entries(names))
  session(`references and rename find ${name}`, files, async (editor) => {
    editor.assertMarked(await editor.at("references"));
    const { changes = {} } = await editor.at<lsp.WorkspaceEdit>("rename", { newName: "año_nuevo" });
    editor.assertMarked(Object.entries(changes).flatMap(([uri, edits]) => edits.map(({ range }) => ({ uri, range }))));
  });

session(
  "a renamed column keeps its heading",
  { "main.muster": 'data w from "w.csv" { ‸rain: real }\nprobe p = w.current.rain', "w.csv": "rain\n1\n" },
  async (editor) => {
    editor.apply(await editor.at("rename", { newName: "wet" }));
    assert.equal(editor.text("main.muster"), 'data w from "w.csv" { wet: real "rain" }\nprobe p = w.current.wet');
    await editor.faults("main.muster");
  },
);

const refusals: [string, Files, string, RegExp][] = [
  ["a second declaration", "const ‸a = 1; const b = 2", "b", /new fault/],
  ["a local that would hide it", 'const ‸a = 1; step { let b = 2; log "{a + b}" }', "b", /already means/],
  ["hiding another", 'const b = 1; agent A { attribute ‸a: int = 0; step { log "{b}" } }', "b", /already means/],
  ["hiding a built-in", "function ‸f(x: real): real = x; const a = sqrt(2)", "sqrt", /already means|new fault/],
  ["an accidental override", "agent A { action b {} }; agent B extends A { action ‸a {} }", "b", /`A` already has/],
  ["the column that dates the rows", 'data w from "w.csv" { ‸time: date }', "day", /which row is current/],
  ["a keyword", "const ‸a = 1", "while", /language uses/],
  ["what is no name", "const ‸a = 1", "two words", /cannot be a name/],
  ["a built-in", "const a = ‸sqrt(2)", "root", /built in/],
  ["a primitive", farm(["sell ->", "se‸ll ->"], ["", ""]), "trade", /C\+\+/],
  ["text that could hide a use", "const ‸a = 1\nconst b = ) a", "c", /cannot be read/],
  [
    "a clash in another model",
    {
      "m.muster": "const ‸a = 1",
      "n.muster": 'model N\nuse "m.muster"',
      "o.muster": 'model O\nuse "m.muster"\nconst b = 2',
    },
    "b",
    /new fault/,
  ],
];
for (const [name, files, newName, reason] of refusals)
  session(`rename refuses ${name}`, files, (editor) => assert.rejects(editor.at("rename", { newName }), reason));

const zoo = `/// A zoo.
/// It has two lines of comment.
model Zoo
use "empty.muster"
agent Animal {
  action eat(share: real) { let half = share / 2 }
  action ‸feed { eat(0.5); eat(1) }
  activity live {
    start -> feed -> end
  }
}
agent Sheep extends Animal { step { feed } }
scenario small {}
verify "it runs" { run 1 step }
`;
const inZoo = (name: string, body: Parameters<typeof session>[2], text = zoo) =>
  session(name, { "main.muster": text, "empty.muster": "" }, body);
const zooText = zoo.replace("‸", "");
const textIn = ({ start, end }: lsp.Range) => zooText.slice(offsetAt(zooText, start), offsetAt(zooText, end));

inZoo("the call hierarchy goes both ways", async (editor) => {
  const [item] = await editor.at<lsp.CallHierarchyItem[]>("prepareCallHierarchy");
  const callers = await editor.ask<lsp.CallHierarchyIncomingCall[]>("callHierarchy/incomingCalls", { item });
  assert.deepEqual(
    callers.map(({ from }) => `${from.detail ?? ""}.${from.name}`),
    ["Animal.live", "Sheep.step"],
  );
  for (const [caller, expected] of [
    [item, ["eat", "eat"]],
    [callers[1]?.from, ["feed"]],
  ] as const) {
    const calls = await editor.ask<lsp.CallHierarchyOutgoingCall[]>("callHierarchy/outgoingCalls", { item: caller });
    assert.deepEqual(
      calls.map(({ to, fromRanges }) => [to.name, fromRanges.map(textIn)]),
      [[expected[0], expected]],
    );
  }
});

inZoo(
  "the type hierarchy goes both ways",
  async (editor) => {
    const related = (direction: string, item?: lsp.TypeHierarchyItem) =>
      editor.ask<lsp.TypeHierarchyItem[]>(`typeHierarchy/${direction}`, { item });
    const [animal] = await editor.at<lsp.TypeHierarchyItem[]>("prepareTypeHierarchy");
    const below = await related("subtypes", animal);
    assert.deepEqual(
      below.map(({ name }) => name),
      ["Sheep"],
    );
    assert.deepEqual(await related("supertypes", below[0]), [animal]);
    assert.deepEqual(await related("supertypes", animal), []);
    // Another kind takes the place that the item names.
    editor.replace("main.muster", "agent Animal", "agent Plants {}\nagent Fern extends Plants {}\nagent Animal");
    assert.deepEqual(
      (await related("subtypes", animal)).map(({ name }) => name),
      ["Sheep"],
    );
    editor.replace("main.muster", "agent Animal", "agent Beast");
    assert.equal(await related("subtypes", animal), null);
  },
  zooText.replace("agent Animal", "agent ‸Animal"),
);

inZoo("symbols are listed for a file and for the workspace", async (editor) => {
  const outline = ({ name, children = [] }: lsp.DocumentSymbol): string =>
    name + (children.length ? `(${children.map(outline).join()})` : "");
  assert.equal(
    (await editor.at<lsp.DocumentSymbol[]>("documentSymbol")).map(outline).join(),
    "Zoo,Animal(eat,feed,live),Sheep(step),small,it runs",
  );
  editor.write("far/away.muster", "agent Bird { action feed_young {} }");
  const found = await editor.ask<lsp.SymbolInformation[]>("workspace/symbol", { query: "FED" });
  assert.deepEqual(
    found.map(({ containerName, name }) => `${containerName ?? ""}.${name}`),
    ["Animal.feed", "Bird.feed_young"],
  );
});

inZoo("names are coloured by what they are", async (editor) => {
  const { data } = await editor.at<lsp.SemanticTokens>("semanticTokens/full");
  const types = new Map<string, number | undefined>();
  for (let place = 0, line = 0, character = 0; place < data.length; place += 5) {
    const [down = 0, right = 0, length = 0, type] = data.slice(place);
    [line, character] = [line + down, (down ? 0 : character) + right];
    types.set(textIn({ start: { line, character }, end: { line, character: character + length } }), type);
  }
  assert.deepEqual(
    ["Animal", "Sheep", "feed", "eat", "half"].map((name) => types.get(name)),
    [1, 1, 7, 7, 5],
  );
});

inZoo("hints, folds, selections, links and lenses", async (editor) => {
  const range = { start: { line: 0, character: 0 }, end: { line: 99, character: 0 } };
  assert.deepEqual(
    (await editor.at<lsp.InlayHint[]>("inlayHint", { range })).map(({ label }) => label),
    [": real", "share:", "share:"],
  );
  const folds = await editor.at<lsp.FoldingRange[]>("foldingRange");
  assert.deepEqual(folds.map(({ startLine, endLine }) => `${startLine}-${endLine}`).sort(), ["0-1", "4-9", "7-8"]);
  const [selection] = await editor.at<lsp.SelectionRange[]>("selectionRange", {
    positions: [editor.marked.get("main.muster")?.cursor],
  });
  assert.deepEqual(
    [selection, selection?.parent].map((step) => step && textIn(step.range)),
    ["feed", "action feed { eat(0.5); eat(1) }"],
  );
  const links = await editor.at<lsp.DocumentLink[]>("documentLink");
  assert.deepEqual(
    links.map((link) => [textIn(link.range), editor.nameOf(link.target ?? "")]),
    [["empty.muster", "empty.muster"]],
  );
  const lenses = await editor.at<lsp.CodeLens[]>("codeLens");
  assert.deepEqual(
    lenses.map((lens) => `${lens.range.start.line} ${lens.command?.title ?? ""}`),
    ["2 Run", "2 Draw classes", "7 Draw", "12 Run scenario", "13 Verify"],
  );
});

session("primitives are listed by class, with their uses", farm(["", ""], ["", ""]), async (editor) => {
  const classes = await editor.ask<PrimitiveClass[]>("muster/primitives", editor.document());
  assert.deepEqual(
    classes.flatMap(({ name, members }) =>
      members.map((member) => `${name} ${member.role} ${member.name}: ${member.uses.map((use) => use.name).join()}`),
    ),
    [
      "farm::Farmer attribute cows: herd",
      "farm::Farmer action sell: Farmer.plan",
      "farm::Farmer test crowded: Farmer.plan",
    ],
  );
});
