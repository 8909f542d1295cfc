// Drawing and redrawing diagrams in VS Code.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import {
  code,
  copyExample,
  expectDiagram,
  expectPart,
  field,
  inFolder,
  lineOf,
  pressInRun,
  pressRun,
  runStatus,
  screenshot,
  sitting,
  step,
  write,
} from "./sitting";
import { eventually } from "./workbench";

const sequia = "sequia/sequia.muster";
let balanceBefore = "";
const balance = () => code.run.locator(".probe", { hasText: "pasto_balance" });

sitting(() => {
  copyExample("sequia");
  write("blank.muster", "model Blank\nclock { duration = 5 steps }\n");
  write(
    "markup.muster",
    'activity a {\n  node n = log "<b id=bold>x</b>"\n  start -> n -> tidy -> end\n}\n/// <img id=image src=x>\naction tidy {}\n',
  );
});

step("the diagram follows the cursor, and Sequía runs", async () => {
  await code.open(sequia);
  await code.page.locator(".pane-header", { hasText: "Primitives" }).click();
  await code.page.locator(".pane-header", { hasText: "models" }).click(); // Leaves room for the primitives.
  await code.open(sequia);
  await code.goTo(lineOf(sequia, "activity manage"), 5);
  await code.page.locator(".editor-actions").getByRole("button", { name: "Show Diagram" }).click();
  await expectDiagram("Producer.manage");
  await code.goTo(lineOf(sequia, "activity springPlan") + 8, 5);
  await expectDiagram("Pasto.springPlan");
  await code.command("Muster: Run Model");
  await runStatus("Finished at step 40");
  await code.run.locator("figure canvas").first().waitFor();
  balanceBefore = await balance().locator("b").innerText();
});

step("the spring strategy is broken, mended and undone by mouse", async () => {
  await code.select("goodPrice → feed [no]");
  await code.press("Delete");
  await code.part("goodPrice").and(code.diagram.locator(".error")).waitFor();
  await code.expectErrors(1);
  await code.drag("goodPrice", "feed");
  await expectPart("goodPrice → feed [no]");
  await code.expectErrors(0);
  await code.press("Undo");
  await code.part("goodPrice").and(code.diagram.locator(".error")).waitFor();
  await code.press("Undo");
  await expectPart("goodPrice → feed [no]");
  await code.expectErrors(0);
  await code.page.locator(".tab:not(.dirty)", { hasText: "sequia.muster" }).waitFor();
});

step("it is redrawn by mouse, and the results change", async () => {
  await code.select("start → lowGrass");
  await code.press("Insert action…");
  await code.choose("sellSteers");
  await expectPart("sellSteers → lowGrass");
  await code.select("goodPrice");
  await code.press("Swap yes and no");
  await expectPart("goodPrice → feed [yes]");
  await code.drag("bigSale → end", "feed", 0.7);
  await expectPart("bigSale → feed");
  await code.select("bigSale");
  await code.press("Change…");
  await code.diagram.locator('dialog option[value="destock"]').click();
  await code.diagram.locator("dialog pre").getByText("destock").waitFor();
  assert.equal(await code.diagram.locator('dialog option[value="thin"]').count(), 0);
  await screenshot("activity-setter", code.diagram.locator("dialog"));
  await code.press("Choose");
  await expectPart("destock → feed");
  await code.expectText(/start -> sellSteers -> lowGrass[^]*goodPrice -\[no\]-> destock[^]*destock -> feed/);

  await pressInRun("Run again");
  await balance().getByText(`(was ${balanceBefore})`).waitFor();
  await runStatus("Finished at step 40");
  assert.notEqual(await balance().locator("b").innerText(), balanceBefore);
  assert.match(readFileSync(inFolder(sequia), "utf8"), /start -> sellSteers -> lowGrass/);
  await code.select("destock");
  await screenshot("editor");
});

step("a double click opens a node's code, and the diagram stays", async () => {
  await code.page.mouse.dblclick(...(await code.pointOn("feed")));
  await code.expectActive("producer.hpp");
  await expectDiagram("Pasto.springPlan");
});

step("a model is built in the class diagram's forms, and a state machine by keyboard", async () => {
  await code.open("blank.muster");
  await expectDiagram("classes");
  await code.press("Cells…");
  await code.press("Add");
  await code.expectText(/grid \{ width = 50, height = 50 \}/);
  await code.press("Add kind…");
  await field("Name").fill("Prey");
  await code.press("Add");
  await code.press("Add attribute…");
  await field("Name").fill("body fat");
  await field("Initial value").fill("2");
  await field("Next value").fill("energy - 1");
  await code.press("Add");
  await code.diagram.locator("dialog[open]").getByRole("alert").getByText("body fat").waitFor();
  await field("Name").fill("energy");
  await code.press("Add");
  await code.part("Prey").getByText("energy").waitFor();
  await code.press("Apply stereotype…");
  await code.choose("Perish");
  await field("on").fill("energy");
  await field("at_most").fill("0");
  await code.press("Add");
  await code.part("Prey").getByText("at_most").waitFor();
  await code.press("Create…");
  await code.press("Add");
  await code.expectText(/start \{ create 100 Prey \}/);
  await code.press("Add probe…");
  await field("Name").fill("prey");
  await code.press("Add");
  await code.expectText(/probe prey = count\(Prey\)/);
  await pressRun();
  await runStatus("Finished at step 5");
  await code.run.getByText("prey 0").waitFor();

  await code.select("Prey");
  await code.press("Add diagram…");
  await field("Diagram").selectOption("State machine");
  await code.press("Add");
  await expectDiagram("Prey.plan1");
  await code.press("Add state…");
  await field("Name").fill("fleeing");
  await code.page.keyboard.press("Enter");
  await code.part("fleeing").and(code.diagram.locator(":focus")).waitFor();
  for (const key of ["Enter", "Enter"]) await code.page.keyboard.press(key);
  await field("Search").fill("end");
  await code.page.keyboard.press("Enter");
  await code.expectText(/fleeing -> end/);
  await code.part("fleeing → end").focus();
  await code.page.keyboard.press("Delete");
  await code.part("fleeing → end").waitFor({ state: "detached" });
  await code.page.keyboard.press("Control+z");
  await expectPart("fleeing → end");
});

step("a state is renamed, and a new activity is given a typed decision and made the kind's turn", async () => {
  await code.select("idle");
  await code.press("Rename…");
  await field("Name").fill("grazing");
  await code.press("Rename");
  await code.expectText(/start -> grazing/);
  await code.press("New diagram…");
  await code.press("Add");
  await expectDiagram("Prey.plan2");
  await code.press("Do each turn");
  await code.expectText(/step \{ plan2 \}/);
  await code.press("Add decision…");
  await field("Search").fill("energy < 1");
  await code.press("Choose");
  await code.expectText(/= energy < 1/);
});

step("that activity is renamed, and deleted, by mouse", async () => {
  await code.press("Rename diagram…");
  await field("Name").fill("forage");
  await code.press("Rename");
  await expectDiagram("Prey.forage");
  await code.expectText(/step \{ forage \}/);
  await code.press("Delete diagram");
  await expectDiagram("classes");
  await code.expectText(/^(?![^]*forage)/);
});

step("markup in a model stays text, and the page may run no other script", async () => {
  await code.open("markup.muster");
  await code.goTo(2, 3);
  await code.part("n").getByText("bold").waitFor();
  await code.select("tidy");
  await code.press("Change…");
  await code.diagram.getByText("<img id=image src=x>").waitFor();
  assert.equal(await code.diagram.locator("#bold, #image").count(), 0);
  await code.press("Cancel");
  const scriptRan = await code.diagram.locator("body").evaluate((body) => {
    body.append(Object.assign(document.createElement("script"), { text: "document.title = 'ran'" }));
    return document.title === "ran";
  });
  assert(!scriptRan);
});

step("the diagram zooms, and takes the colours of dark and high-contrast themes", async () => {
  const width = async () => (await code.part("tidy").boundingBox())?.width ?? 0;
  const fitted = await width();
  await code.press("Zoom in");
  await eventually(async () => assert((await width()) > 1.2 * fitted));
  const ink = () =>
    code
      .part("tidy")
      .locator("text")
      .first()
      .evaluate((text) => getComputedStyle(text).fill);
  for (const [theme, colour] of [
    ["Dark Modern", "rgb(204, 204, 204)"],
    ["Dark High Contrast", "rgb(255, 255, 255)"],
  ] as const) {
    await code.command("Preferences: Color Theme");
    await code.pick(theme, theme);
    await eventually(async () => assert.equal(await ink(), colour));
  }
});
