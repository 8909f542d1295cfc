// Pictures and gestures over the protocol. The text that each gesture writes is tested with lang/editing.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import * as path from "node:path";
import type { WorkspaceEdit } from "vscode-languageclient";
import type { Choice, ClassForm, Gesture, Picture } from "../../vscode-extension/src/protocol";
import { type Editor, session } from "./client";

const model = `model A
grid { width = 3, height = 3 }
agent Sheep {
  attribute energy: real = 1
  /// Eats grass.
  action eat { energy += 1 }
  test hungry = energy < 1
  activity live {
    start -> hungry  // kept
    hungry -[yes]-> ‸eat -> end
  }
}
`;

async function perform(editor: Editor, diagram: string, gesture: Gesture): Promise<void> {
  editor.apply((await editor.at<{ edit: WorkspaceEdit }>("muster/editDiagram", { diagram, gesture })).edit);
}

session("the diagram at the cursor is drawn with its faults, and gestures mend it", model, async (editor) => {
  const picture = await editor.at<Picture>("muster/diagram");
  assert.equal(picture.name, "Sheep.live");
  for (const { id } of picture.elements)
    assert(picture.svg.replaceAll("&#45;", "-").replaceAll("&gt;", ">").includes(`id="${id}"`), id);
  assert.deepEqual(
    picture.elements.filter(({ faults }) => faults.length > 0).map(({ name }) => name),
    ["hungry"],
  );

  await perform(editor, "Sheep.live", { verb: "connect", from: "hungry", to: "end" });
  await editor.faults("main.muster");
  // The id was made before that edit.
  const edge = picture.elements.find(({ from }) => from === "start")?.id ?? "";
  await perform(editor, "Sheep.live", { verb: "addNode", name: "wander", edge });
  assert.match(editor.text("main.muster"), /start -> wander -> hungry {2}\/\/ kept/);
  const stale = { ...editor.document(), diagram: "Sheep.live", gesture: { verb: "deleteEdge", edge } };
  const { error } = await editor.exchange("muster/editDiagram", stale);
  assert.deepEqual(error, { code: -32803, message: "that arrow is no longer there" }); // A code that clients show.
});

session("a node is offered what fits it, and a new diagram at once", model, async (editor) => {
  const offered = (more: object) => editor.at<Choice[]>("muster/choices", { diagram: "Sheep.live", ...more });
  assert.deepEqual(
    (await offered({ node: "hungry" })).map(({ name }) => name),
    ["hungry"],
  );
  await perform(editor, "classes", { verb: "addActivity", kind: "Sheep", name: "rest" });
  const actions = await offered({ wanted: "actions" });
  assert.deepEqual(actions[0], {
    name: "eat",
    origin: "Sheep",
    doc: "Eats grass.",
    code: "action eat { energy += 1 }",
  });
  assert(actions.some(({ name }) => name === "rest"));
});

for (const [code, edges] of [
  ["energy < 5", "start -> condition -[yes]-> hungry"],
  ["if energy < 5 then tired else keen", "start -> condition -[tired]-> hungry"],
  ["energy += 2", "start -> condition -> hungry"],
] as const)
  session(`\`${code}\` goes into an arrow as ${edges}`, `${model}enum Mood { tired, keen }\n`, async (editor) => {
    const { elements } = await editor.at<Picture>("muster/diagram");
    const edge = elements.find(({ from }) => from === "start")?.id;
    await perform(editor, "Sheep.live", { verb: "addNode", name: code, edge });
    assert(editor.text("main.muster").includes(edges), editor.text("main.muster"));
  });

session("a diagram is renamed with its uses, and deleted with the turn that only runs it", model, async (editor) => {
  await perform(editor, "Sheep.live", { verb: "addStep", kind: "Sheep", name: "live" });
  await perform(editor, "classes", { verb: "addMachine", kind: "Sheep", name: "mood" });
  await assert.rejects(perform(editor, "Sheep.live", { verb: "renameDiagram", name: "eat" }), /already/);
  await assert.rejects(perform(editor, "classes", { verb: "deleteDiagram" }), /only activities/);
  await perform(editor, "Sheep.live", { verb: "renameDiagram", name: "graze" });
  await perform(editor, "Sheep.mood", { verb: "renameDiagram", name: "temper" });
  assert.match(editor.text("main.muster"), /activity graze [^]*step \{ graze \}[^]*states temper/);
  for (const diagram of ["Sheep.graze", "Sheep.temper"]) await perform(editor, diagram, { verb: "deleteDiagram" });
  assert.match(editor.text("main.muster"), /test hungry = energy < 1\s*\/\/ kept\s*\}\n$/);
});

session("the class form knows each tag, and what may be given for it", model, async (editor) => {
  const { stereotypes } = await editor.at<ClassForm>("muster/classForm", { diagram: "classes", kind: "Sheep" });
  const tag = (stereotype: string, name: string) =>
    stereotypes.find((one) => one.name === stereotype)?.tags.find((one) => one.name === name);
  assert.deepEqual([tag("Perish", "on")?.required, tag("Perish", "on")?.suggestions], [true, ["energy"]]);
  assert.deepEqual([tag("Move", "weight")?.required, tag("Move", "weight")?.initial], [false, "1"]);
  assert.deepEqual(tag("Move", "source")?.suggestions, ["Sheep.energy"]);
});

session(
  "the class diagram changes, renames and deletes what another file declares",
  {
    "main.muster": 'model A\nuse "herd.muster"\nprobe fat = sum(Cow, it.fat)\n',
    "herd.muster": "agent Cow {\n  attribute fat: real = 1  // kg\n  <<Perish>> { on = fat, at_most = 0 }\n}\n",
  },
  async (editor) => {
    const kind = "Cow";
    const { declarations } = await editor.at<ClassForm>("muster/classForm", { diagram: "classes", kind });
    assert.deepEqual(
      declarations.map(({ label }) => label),
      ["Cow", "fat", "«Perish»"],
    );
    const fields = Object.entries({ ...declarations[1]?.fields, next: "fat - 1" });
    await perform(editor, "classes", { verb: "change", kind, declaration: "fat", fields });
    await perform(editor, "classes", { verb: "rename", kind, declaration: "fat", name: "mass" });
    await assert.rejects(perform(editor, "classes", { verb: "delete", kind, declaration: "fat" }), /no longer/);
    await perform(editor, "classes", { verb: "delete", kind, declaration: "«Perish»" });
    assert.equal(editor.text("herd.muster"), "agent Cow {\n  attribute mass: real = 1 next mass - 1  // kg\n}\n");
    assert.match(editor.text("main.muster"), /it\.mass/);
  },
);

session("a picture is exported in the format that its name says", model, async (editor) => {
  for (const [name, start] of [
    ["a.png", "\x89PNG"],
    ["a.pdf", "%PDF"],
    ["a.svg", "<?xml"],
  ] as const) {
    await editor.at("muster/exportDiagram", { target: editor.uri(name) });
    const picture = readFileSync(path.join(editor.folder, name), "latin1");
    assert(picture.startsWith(start) && picture.includes("Drawn by Muster"), name);
  }
  await assert.rejects(editor.at("muster/exportDiagram", { target: editor.uri("main.muster") }), /must end in/);
});
