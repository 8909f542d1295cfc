// Diagnostics as one types, across files, and the fixes that come with them.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import type { CodeAction, Diagnostic, TextEdit } from "vscode-languageclient";
import { applied, type Editor, farmHeader, farmModel, session } from "./client";

async function fix(editor: Editor, fault: Diagnostic | undefined, title: RegExp): Promise<void> {
  const actions = await editor.at<CodeAction[]>("codeAction", { range: fault?.range });
  const action = actions.find((offered) => title.test(offered.title));
  assert(action?.edit, `no ${String(title)} among ${actions.map((offered) => offered.title).join("; ")}`);
  editor.apply(action.edit);
}

for (const lineEnd of ["\n", "\r\n", "\r"])
  session(
    `columns count UTF-16 units, with the line end ${JSON.stringify(lineEnd)}`,
    ["model A", "const size = 1", 'const label = "é😀 {⟦sise⟧}"'].join(lineEnd),
    async (editor) => {
      const [fault] = await editor.faults("main.muster", "unknown-name");
      assert(fault);
      editor.assertMarked([{ uri: editor.uri("main.muster"), range: fault.range }]);
      editor.edit("main.muster", fault.range, "size");
      await editor.faults("main.muster");
    },
  );

session(
  "an untitled file is checked, and its faults go when it is closed",
  { "crops.muster": "const yield = 2" },
  async (editor) => {
    editor.open("untitled:Untitled-1", 'use "crops.muster"\nconst a: bool = yield');
    await editor.faults("untitled:Untitled-1", "type-mismatch");
    editor.close("untitled:Untitled-1");
    await editor.faults("untitled:Untitled-1");
  },
);

session(
  "a module's unsaved text counts for the model that uses it, until it is closed",
  { "main.muster": 'model A\nuse "año 2/crops.muster"\nconst b = rain', "año 2/crops.muster": "const rain = 1" },
  async (editor) => {
    await editor.faults("main.muster");
    editor.replace("año 2/crops.muster", "rain", "snow");
    await editor.faults("main.muster", "unknown-name");
    editor.close("año 2/crops.muster");
    await editor.faults("main.muster");
  },
);

session(
  "a module is checked within a model that uses it, though that is not open",
  { "parts/crops.muster": "const a: bool = rain", "main.muster": 'model A\nuse "parts/crops.muster"\nconst rain = 1' },
  async (editor) => {
    await editor.faults("parts/crops.muster", "type-mismatch");
  },
);

session(
  "a change on disk to a module or to data reaches the model unprompted",
  { "main.muster": 'model A\nuse "crops.muster"\ndata w from "w.csv" { rain: real }', "w.csv": "snow\n1\n" },
  async (editor) => {
    await editor.faults("main.muster", "missing-file", "unknown-column");
    editor.write("crops.muster", "");
    await editor.faults("main.muster", "unknown-column");
    editor.write("w.csv", "rain\n1\n");
    await editor.faults("main.muster");
  },
);

session(
  "C++ is checked as it is typed, and when it changes on disk",
  { "main.muster": farmModel, "farm.hpp": farmHeader },
  async (editor) => {
    await editor.faults("main.muster");
    editor.replace("farm.hpp", "crowded() const", "crowded()");
    const [fault] = await editor.faults("farm.hpp", "invalid-primitive");
    assert.equal(
      farmHeader
        .split("\n")
        [fault?.range.start.line ?? 0]?.slice(fault?.range.start.character, fault?.range.end.character),
      "crowded",
    );
    editor.replace("farm.hpp", "crowded()", "crowded() const");
    editor.replace("farm.hpp", "cows /= 2", "cattle /= 2");
    await editor.faults("farm.hpp", "cpp-error");
    editor.close("farm.hpp");
    editor.write("farm.hpp", farmHeader.replace("sell()", "trade()"));
    await editor.faults("main.muster", "unknown-name");
  },
);

session(
  "primitives that no model uses yet are checked too",
  { "farm.hpp": farmHeader.replace("bool crowded", "int crowded") },
  async (editor) => {
    await editor.faults("farm.hpp", "invalid-primitive");
  },
);

const needsFlags = {
  "main.muster": 'model A\nuse "flags.hpp"',
  "flags.hpp": "int size = SIZE;\n",
  "compile_flags.txt": "-DSIZE=3\n",
};
session("a trusted folder's compiler flags are used", needsFlags, async (editor) => {
  editor.open("flags.hpp");
  await editor.faults("flags.hpp");
});
session(
  "an untrusted folder's compiler flags are not, and nothing in it is run",
  needsFlags,
  async (editor) => {
    await editor.faults("flags.hpp", "cpp-error");
    await assert.rejects(editor.ask("muster/run", editor.document()), /trust/);
    assert.doesNotMatch(JSON.stringify(await editor.at("codeLens")), /muster\.run/);
  },
  { trusted: false },
);

const sheep = (members: string) =>
  `model A\nagent Sheep {\n  attribute energy: real = 1\n  test hungry = energy < 1\n${members}\n}\n`;
const fixes: [name: string, members: string, code: string, title: RegExp, result: RegExp][] = [
  ["the nearest name", "  step { enrgy = 2 }", "unknown-name", /energy/, /step \{ energy = 2/],
  [
    "the missing branch",
    "  activity a {\n    start -> hungry\n    hungry -[yes]-> end\n  }",
    "missing-branch",
    /no/,
    /hungry -\[no\]-> end/,
  ],
  ["the operation", "  activity a {\n    start -> migrate -> end\n  }", "unknown-name", /Create/, /action migrate/],
  [
    "a test of a statement",
    "  step { if cold { energy = 2 } }",
    "unknown-name",
    /Create/,
    /\}\n\n {2}test cold = false/,
  ],
  ["an action of a statement", "  step { migrate }", "unknown-name", /Create/, /\}\n\n {2}action migrate \{ \}/],
  [
    "an action with the types of its arguments",
    '  step { feed(energy, energy, 2, "hay", self) }',
    "unknown-name",
    /Create/,
    /action feed\(energy: real, energy2: real, value: int, value4: text, value5: Sheep\) \{ \}/,
  ],
  [
    "a test with arguments, within a condition",
    "  step { if hungry and not lighter(energy) { energy = 2 } }",
    "unknown-name",
    /Create/,
    /test lighter\(energy: real\) = false/,
  ],
  [
    "a function",
    "  step { energy += yield(pick(Sheep)) }",
    "unknown-name",
    /Create/,
    /function yield\(value: Sheep\?\): real = 0/,
  ],
  [
    "the action of a node",
    "  activity a { node graze = bite(0.5); start -> graze -> end }",
    "unknown-name",
    /Create/,
    /action bite\(value: real\) \{ \}/,
  ],
  [
    "an action of another kind",
    "  step { for goat in Goat { goat.butt(energy) } }\n}\nagent Goat {\n  attribute horns: int = 2",
    "unknown-name",
    /Create the action `butt` in `Goat`/,
    /horns: int = 2\n {2}action butt\(energy: real\) \{ \}\n\}/,
  ],
  [
    "a test of a kind without braces",
    "  step { remove Goat where it.tame }\n}\nagent Goat\nagent Cow {",
    "unknown-name",
    /Create the test/,
    /agent Goat \{\n {2}test tame = false\n\}\nagent Cow/,
  ],
  [
    "a function of an agent that may be none",
    "  step { energy = pick(Sheep)?.gift(2) ?? 0.5 }",
    "unknown-name",
    /Create the function/,
    /function gift\(value: int\): real = 0/,
  ],
  ["the world's action", "  step { world.rain(2) }", "unknown-name", /Create/, /\n\naction rain\(value: int\)/],
  [
    "a cell's action",
    "  step { cell.trample }\n}\ngrid { width = 2, height = 2 }\nagent Goat {",
    "unknown-name",
    /Create/,
    /\n\ncell \{ action trample \{ \} \}/,
  ],
  [
    "the action of a phase",
    "}\nschedule { shuffled(Sheep.shear); Sheep }\nagent Goat {",
    "unknown-name",
    /Create/,
    /\n {2}action shear \{ \}\n\}\nschedule/,
  ],
  ["a filter's test", "  step { remove Sheep where old(it) }", "unknown-name", /Create/, /test old\(it: Sheep\)/],
  ["a function of the type wanted", "  attribute id2: int = rank(1)", "unknown-name", /Create/, /\): int = 0/],
  [
    "a timer's function",
    "  states mood { state calm; start -> calm; calm -[after rest(energy)]-> end }",
    "unknown-name",
    /Create/,
    /rest\(energy: real\): duration = 1 step/,
  ],
  ["an attribute that is changed", "  step { thirst += 1 }", "unknown-name", /Create/, /attribute thirst: real = 0/],
  ["an attribute that is set", "  step { tame = true }", "unknown-name", /Create/, /attribute tame: bool = false/],
  [
    "an attribute that holds an agent",
    "  step { mate = pick(Sheep) }",
    "unknown-name",
    /Create/,
    /mate: Sheep\? = none/,
  ],
  [
    "an attribute of another kind",
    "  step { remove Goat where it.rank > 2 }\n}\nagent Goat {\n  attribute horns: int = 2",
    "unknown-name",
    /Create the attribute `rank` in `Goat`/,
    /horns: int = 2\n {2}attribute rank: (real|int) = 0\n\}/,
  ],
  ["a param", "  step { energy += gain * 2 }", "unknown-name", /Create the param/, /\}\n\nparam gain: real = 0/],
  [
    "a param for a count",
    "}\nstart { create flock Sheep }\nagent Goat {",
    "unknown-name",
    /Create/,
    /param flock: int = 0/,
  ],
  ["an action of the world", "}\nstep { rain }\nagent Goat {", "unknown-name", /Create/, /\}\n\naction rain \{ \}/],
  [
    "the test of a decision",
    "  activity a { start -> thirsty; thirsty -[yes]-> end; thirsty -[no]-> end }",
    "unknown-name",
    /Create/,
    /test thirsty = false/,
  ],
  [
    "the guard of a transition",
    "  states mood { state calm; state wild; start -> calm; calm -[cold]-> wild }",
    "unknown-name",
    /Create the test/,
    /wild \}\n\n {2}test cold = false/,
  ],
  [
    "the missing tag",
    "  <<Tired>>\n}\nstereotype Tired {\n  tag rate: real",
    "missing-tag",
    /rate/,
    /<<Tired>> \{ rate = /,
  ],
];
for (const [name, members, code, title, result] of fixes)
  session(`a quick fix adds ${name}`, sheep(members), async (editor) => {
    await fix(editor, (await editor.faults("main.muster", code))[0], title);
    assert.match(editor.text("main.muster"), result);
    await editor.faults("main.muster");
  });

const unfit: [why: string, members: string][] = [
  ["would hide the world's", "  step { self.feed }\n}\naction feed { }\nagent Goat {"],
  ["would hide a built-in function", "  step { self.round(2) }"],
  [
    "a subkind has already",
    "  step { if tame { energy = 2 } }\n}\nagent Lamb extends Sheep {\n  attribute tame: bool = true",
  ],
  ["an enum's values leave", "  activity a { start -> soil; soil -[sand]-> end; soil -[clay]-> end }"],
];
for (const [why, members] of unfit)
  session(`no quick fix creates an operation that ${why}`, sheep(members), async (editor) => {
    const [fault] = await editor.faults("main.muster", "unknown-name");
    const actions = await editor.at<CodeAction[]>("codeAction", { range: fault?.range });
    assert.doesNotMatch(actions.map(({ title }) => title).join(), /Create/);
  });

session(
  "a quick fix adds the `use`",
  { "main.muster": "model A  // kept\nprobe n = count(Wolf)\n", "wild life/wolves.muster": "agent Wolf {}" },
  async (editor) => {
    await fix(editor, (await editor.faults("main.muster", "unknown-name"))[0], /use/);
    assert.equal(
      editor.text("main.muster"),
      'model A  // kept\nuse "wild life/wolves.muster"\nprobe n = count(Wolf)\n',
    );
    await editor.faults("main.muster");
  },
);

session(
  "a quick fix adds the `use` of a header",
  { "main.muster": farmModel.replace('use "farm.hpp"\n', ""), "farm.hpp": farmHeader, "other.hpp": "class Farmer;" },
  async (editor) => {
    await fix(editor, (await editor.faults("main.muster", "unknown-class"))[0], /use/);
    assert.equal(editor.text("main.muster"), farmModel);
    await editor.faults("main.muster");
  },
);

for (const field of ["rain: real", 'fall: real "rain"'])
  session(
    `a quick fix finds the column of ${field}`,
    { "main.muster": `model A\ndata w from "w.csv" { ${field} }`, "w.csv": "rains\n1\n" },
    async (editor) => {
      await fix(editor, (await editor.faults("main.muster", "unknown-column"))[0], /rains/);
      assert.match(editor.text("main.muster"), /: real "rains" \}/);
      await editor.faults("main.muster");
    },
  );

session(
  "a quick fix escapes a heading",
  { "main.muster": 'model A\ndata w from "w.csv" { rain: real "rain (mm)" }', "w.csv": "rain {mm}\n1\n" },
  async (editor) => {
    await fix(editor, (await editor.faults("main.muster", "unknown-column"))[0], /rain/);
    await editor.faults("main.muster");
  },
);

session(
  "a quick fix writes an action or a test in C++",
  { "main.muster": farmModel, "farm.hpp": farmHeader },
  async (editor) => {
    await editor.faults("main.muster");
    editor.replace("main.muster", "sell -> end", "irrigate -> end");
    await fix(editor, (await editor.faults("main.muster", "unknown-name"))[0], /C\+\+/);
    assert.match(editor.text("farm.hpp"), /\/\/ \}\n\n public:\n {2}MUSTER_ACTION void irrigate\(\) \{\}\n\};/);
    await editor.faults("farm.hpp");
    editor.replace("main.muster", "irrigate -> end", "thirsty\n    thirsty -[yes]-> end\n    thirsty -[no]-> end");
    await fix(editor, (await editor.faults("main.muster", "unknown-name"))[0], /C\+\+/);
    assert.match(editor.text("farm.hpp"), /irrigate\(\) \{\}\n {2}MUSTER_TEST bool thirsty\(\) const/);
    await editor.faults("main.muster");
    editor.replace(
      "main.muster",
      "thirsty -[no]-> end",
      'thirsty -[no]-> some -> end\n    node some = buy(cows, "hay")',
    );
    await fix(editor, (await editor.faults("main.muster", "unknown-name"))[0], /C\+\+/);
    assert.match(editor.text("farm.hpp"), /MUSTER_ACTION void buy\(double cows, std::string value\) \{\}/);
    await editor.faults("main.muster");
  },
);

session(
  "formatting keeps comments, and a second time changes nothing",
  "model A\nagent B {\nattribute c:int=1 // é😀\n}\n",
  async (editor) => {
    const formatted = applied(editor.text("main.muster"), await editor.at<TextEdit[]>("formatting"));
    assert.match(formatted, /^model A\nagent B \{\n {2}attribute c: int = 1 +\/\/ é😀\n\}\n$/);
    editor.replace("main.muster", editor.text("main.muster"), formatted);
    assert.deepEqual(await editor.at("formatting"), []);
  },
);

session(
  "a data path with `*` follows the files that match it",
  { "main.muster": 'model A\ndata rain from "years/*.csv" { mm: real }\n', "years/notes.txt": "" },
  async (editor) => {
    await editor.faults("main.muster", "missing-file");
    editor.write("years/2020.csv", "cm\n1\n");
    await editor.faults("main.muster", "unknown-column");
    editor.write("years/2020.csv", "mm\n10\n");
    await editor.faults("main.muster");
  },
);

session(
  "a shapefile is checked again when only its .dbf changes",
  { "main.muster": 'model A\ndata farms from "farms.shp" { area: real }\n' },
  async (editor) => {
    await editor.faults("main.muster", "missing-file");
    editor.write("made/farms.csv", 'WKT,area\n"POINT (1 1)",2\n');
    editor.write("other/farms.csv", 'WKT,size\n"POINT (1 1)",2\n');
    execFileSync("ogr2ogr", ["farms.shp", "other/farms.csv"], { cwd: editor.folder });
    await editor.faults("main.muster", "unknown-column");
    execFileSync("ogr2ogr", ["made/farms.shp", "made/farms.csv"], { cwd: editor.folder });
    execFileSync("cp", ["made/farms.dbf", "."], { cwd: editor.folder });
    await editor.faults("main.muster");
  },
);
