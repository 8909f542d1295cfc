// What a modeller does in VS Code, in one sitting. With SCREENSHOT=1 it also takes the manual's pictures.
import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import { after, before, test } from "node:test";
import type { Locator, Page } from "playwright-core";
import { farmHeader, farmModel, muster, root } from "../lsp/client";
import { eventually, Workbench, writeSettings } from "./workbench";

const code = new Workbench();
const inFolder = (name: string) => path.join(code.folder, name);

before(async () => {
  cpSync(path.join(root, "examples/sequia"), inFolder("sequia"), { recursive: true });
  cpSync(path.join(root, "examples/ants/ants.muster"), inFolder("ants.muster"));
  writeFileSync(inFolder("farm.muster"), farmModel);
  writeFileSync(inFolder("farm.hpp"), farmHeader);
  writeFileSync(
    inFolder("fails.muster"),
    "model Fails\nclock { duration = 9 steps }\nprobe share = 10 div (3 - clock.step)\n",
  );
  writeFileSync(inFolder("blank.muster"), "model Blank\nclock { duration = 5 steps }\n");
  writeFileSync(
    inFolder("markup.muster"),
    'activity a {\n  node n = log "<b id=bold>x</b>"\n  start -> n -> tidy -> end\n}\n/// <img id=image src=x>\naction tidy {}\n',
  );
  writeFileSync(
    inFolder("sweep.muster"),
    "model Sweep\nparam n: int = 1\nprobe twice = 2 * n\n" +
      "experiment endless { replicates = 50_000_000 }\nexperiment brief { vary n in 1..3 }\n",
  );
  writeFileSync(inFolder("tested.muster"), 'model Tested\nconst two = 2\nverify "sums" { expect two + two == 5 }\n');
  // The folder names a program of its own, which leaves a trace.
  const program = inFolder(".vscode/muster");
  writeSettings(inFolder(".vscode"), { "muster.path": program });
  writeFileSync(program, `#!/bin/sh\ntouch "$0.ran"\nexec '${muster}' "$@"\n`, { mode: 0o755 });
  await code.start();
});
after(() => code.stop());

let broken = false;
/** Each step builds on those before it, so the first failure is the only one, and leaves its evidence. */
function step(name: string, body: () => Promise<void>): void {
  void test(name, async (context) => {
    if (broken) return context.skip("an earlier step failed");
    try {
      await body();
    } catch (error) {
      broken = true;
      await code.keepEvidence(path.join(root, "build/editor-failure"));
      throw error;
    }
  });
}

async function screenshot(name: string, subject: Locator | Page = code.page): Promise<void> {
  if (process.env.SCREENSHOT) await subject.screenshot({ path: path.join(root, `docs/images/${name}.png`) });
}

const runStatus = (text: string) => code.run.getByRole("status").filter({ hasText: text }).waitFor();
const pressRun = () => code.page.locator(".editor-actions").getByRole("button", { name: "Run Model" }).first().click();
const pressInRun = (name: string) => code.run.getByRole("button", { name, exact: true }).click();
const expectPart = (label: string) => code.part(label).waitFor({ state: "attached" });
const expectDiagram = (name: string) =>
  eventually(async () =>
    assert.equal(await code.diagram.getByRole("combobox", { name: "Diagram" }).inputValue(), name),
  );

step("in an untrusted folder a model is highlighted and checked, and runs only once it is trusted", async () => {
  await code.open("farm.muster");
  await eventually(async () => {
    const colourOf = (text: string) =>
      code.editor
        .locator(".view-line span span")
        .getByText(text)
        .first()
        .evaluate((span) => getComputedStyle(span).color);
    assert.equal(new Set([await colourOf("activity"), await colourOf("farm.hpp"), await colourOf("crowded")]).size, 3);
  });
  await code.editor.getByRole("button", { name: "Draw classes" }).waitFor();
  assert(!existsSync(inFolder(".vscode/muster.ran")));
  await code.command("Muster: Run Model");
  await code.page.getByRole("button", { name: "Manage Trust" }).click();
  await code.page
    .locator(".workspace-trust-editor")
    .getByRole("button", { name: /^Trust\b/ })
    .first()
    .click();
  await code.page.locator(".workspace-trust-editor").getByText("You trust this folder").waitFor();
  await eventually(() => assert(existsSync(inFolder(".vscode/muster.ran"))));
  await code.open("farm.muster");
  await code.editor.getByRole("button", { name: "Run", exact: true }).click();
  await runStatus("Finished at step 3");
  await code.run.getByText("herd 5").waitFor();
});

step("a fault shows as it is typed, and completion offers the primitive with its documentation", async () => {
  await code.open("farm.muster");
  await code.goTo(6, 26);
  for (let letter = 0; letter < 2; ++letter) await code.page.keyboard.press("Backspace");
  await code.expectErrors(1);
  await code.editor.locator(".squiggly-error").first().waitFor({ state: "attached" });
  await code.page.keyboard.press("Control+Space");
  await code.page.locator(".suggest-widget .monaco-list-row.focused", { hasText: "sell" }).waitFor();
  await code.page.keyboard.press("Control+Space");
  await code.page.locator(".suggest-details").getByText("Sells half of the herd.").waitFor();
  await code.page.keyboard.press("Enter");
  await code.expectText(/\]-> sell -> end/);
  await code.expectErrors(0);
});

step("hover and definition lead into the C++, where faults show too", async () => {
  await code.goTo(6, 24);
  await code.command("Show or Focus Hover");
  await code.page.locator(".monaco-hover").getByText("farm::Farmer::sell").waitFor();
  await code.page.keyboard.press("F12");
  await code.expectActive("farm.hpp");
  await code.page.locator(".statusbar").getByText("Ln 8, Col 22").waitFor();
  await code.goTo(8, 31);
  await code.page.keyboard.type("x");
  await code.expectErrors(1);
  await code.editor.locator(".squiggly-error").first().waitFor({ state: "attached" });
  await code.page.keyboard.press("Backspace");
  await code.expectErrors(0);
});

step("the Primitives view lists each primitive with its uses", async () => {
  await code.command("Focus on Primitives View");
  await code.page.getByRole("treeitem").filter({ hasText: "sellaction, 1 use" }).locator(".monaco-tl-twistie").click();
  await code.page.getByRole("treeitem").filter({ hasText: "Farmer.plan" }).click();
  await code.page.locator(".statusbar").getByText("Ln 6, Col 26 (4 selected)").waitFor();
});

step("a run-time error comes back to its line", async () => {
  await code.open("fails.muster");
  await pressRun();
  await runStatus("Failed");
  await code.run.getByRole("alert").getByText("In step 3").waitFor();
  await code.expectErrors(1);
  await code.run.getByRole("button", { name: "fails.muster:3" }).click();
  await code.page
    .locator(".statusbar")
    .getByText(/Ln 3, .*selected/)
    .waitFor();
  await code.page.keyboard.type("1");
  await code.expectErrors(0);
});

const sequia = readFileSync(path.join(root, "examples/sequia/sequia.muster"), "utf8");
const lineOf = (text: string) => sequia.slice(0, sequia.indexOf(text)).split("\n").length;
let balanceBefore = "";
const balance = () => code.run.locator(".probe", { hasText: "pasto_balance" });

step("the diagram follows the cursor, and Sequía runs", async () => {
  await code.open("sequia/sequia.muster");
  await code.saveAll();
  await code.command("View: Close Other Editors in Group");
  await code.page.locator(".pane-header", { hasText: "models" }).click(); // Leaves room for the primitives.
  await code.goTo(lineOf("activity manage"), 5);
  await code.page.locator(".editor-actions").getByRole("button", { name: "Show Diagram" }).click();
  await expectDiagram("Producer.manage");
  await code.goTo(lineOf("activity springPlan") + 8, 5);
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
  assert.match(readFileSync(inFolder("sequia/sequia.muster"), "utf8"), /start -> sellSteers -> lowGrass/);
  await code.select("destock");
  await screenshot("editor");
});

step("a run is rewound to before the drought, redrawn there, played on and compared", async () => {
  const redrawn = await balance().locator("b").innerText();
  await code.run.getByLabel("Timeline").fill("22");
  await runStatus("Paused at step 22");
  const atRewind = await balance().locator("b").innerText();
  assert.notEqual(atRewind, redrawn);
  await code.select("lowGrass");
  await code.press("Swap yes and no");
  await expectPart("lowGrass → cheapRent [no]");
  await pressInRun("Play");
  await runStatus("Finished at step 40");
  await balance().getByText(`(was ${redrawn})`).waitFor();
  await code.run.getByLabel("edited at step 22").first().waitFor();
  await code.part("start → sellSteers").locator(".note").getByText(/^\d+$/).waitFor();
  await code.run.getByLabel("Timeline").fill("22");
  await eventually(async () => assert.equal(await balance().innerText(), `pasto_balance ${atRewind}`));
});

step("a double click opens a node's code, and the diagram stays", async () => {
  await code.page.mouse.dblclick(...(await code.pointOn("feed")));
  await code.expectActive("producer.hpp");
  await expectDiagram("Pasto.springPlan");
});

step("a model is built in the class diagram's forms, and a state machine by keyboard", async () => {
  const field = (label: string) => code.diagram.locator("dialog[open]").getByLabel(label, { exact: true });
  await code.open("blank.muster");
  await expectDiagram("classes");
  await code.press("Cells…");
  await code.press("Add");
  await code.expectText(/grid \{ width = 50, height = 50 \}/);
  await code.press("Add kind…");
  await field("Name").fill("Prey");
  await code.press("Add");
  await code.press("Add attribute…");
  await field("Name").fill("energy");
  await field("Initial value").fill("2");
  await field("Next value").fill("energy - 1");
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

step("ants are watched on the map, and one is followed through its states", async () => {
  const evaluate = async (expression: string) => {
    await code.run.getByLabel("Expression").fill(expression);
    await code.page.keyboard.press("Enter");
  };
  const source = readFileSync(inFolder("ants.muster"), "utf8").split("\n");
  await code.saveAll();
  await code.open("ants.muster");
  await code.command("View: Close Other Editors in Group");
  await code.goTo(source.findIndex((line) => line.includes("states ")) + 1, 5);
  await code.command("Muster: Start Model Paused");
  await runStatus("Paused at step 0");
  await code.part("resting").locator(".note").getByText("100").waitFor();
  await code.run.getByLabel("Map", { exact: true }).click(); // They all start in the middle.
  await code.run.locator(".side").getByText("resting").waitFor();
  await pressInRun("Step");
  await runStatus("Paused at step 1 ");
  await code.run.getByLabel("Pace").selectOption("3");
  await pressInRun("Play");
  await runStatus("Step ");
  await pressInRun("Pause");
  await runStatus("Paused");
  await code.run.getByLabel("Pace").selectOption("0");
  await pressInRun("Play");
  await runStatus("Finished");
  await code
    .part("resting → outside [after (random(1..20)) steps]")
    .and(code.diagram.locator(".followed"))
    .waitFor({ state: "attached" });
  await screenshot("live");

  const picture = () =>
    code.run.getByLabel("Map", { exact: true }).evaluate((map) => (map as HTMLCanvasElement).toDataURL());
  const withAnts = await picture();
  await code.run.getByLabel("Ant", { exact: true }).uncheck();
  await eventually(async () => assert.notEqual(await picture(), withAnts));
  await code.run.getByLabel("Ant", { exact: true }).check();
  await eventually(async () => assert.equal(await picture(), withAnts));
  await pressInRun("Console");
  await evaluate("count(Ant) + 23");
  await code.run.getByRole("log").getByText("123", { exact: true }).waitFor();
  await evaluate("nonsense");
  await code.run.getByRole("log").locator(".error").waitFor();
});

step("a scenario is composed in the form, compared with a pinned run, saved and exported", async () => {
  const gathered = code.run.locator(".probe", { hasText: "gathered" });
  const pinned = await gathered.locator("b").innerText();
  await pressInRun("Pin");
  await pressInRun("Set-up");
  for (const ants of ["1", "0 + 2"]) {
    await code.run.getByLabel("ants", { exact: true }).fill(ants);
    await pressInRun("Run with these");
    await code.run.locator(".legend").getByText(ants.slice(-1), { exact: true }).first().waitFor();
    await runStatus("Finished");
    await gathered.getByText(`(was ${pinned})`).waitFor();
  }
  await pressInRun("Save…");
  await code.answer("A name for the scenario", "few");
  await eventually(() =>
    assert.match(readFileSync(inFolder("ants.muster"), "utf8"), /scenario few \{ ants = 0 \+ 2 \}/),
  );
  await pressInRun("Export…");
  const dialog = code.page.locator(".quick-input-widget");
  await eventually(async () =>
    assert.equal(await dialog.locator("input[type=text]").inputValue(), inFolder("results")),
  );
  await dialog.getByRole("button", { name: "OK" }).click();
  for (const name of ["probes.csv", "map.png", "chart-1.png"])
    await eventually(() => assert(existsSync(inFolder(`results/${name}`)), name));
  await pressInRun("Stop");
  await runStatus("Stopped");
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

step("the walkthrough's New Model copies an example and opens it", async () => {
  await code.command("View: Focus First Editor Group");
  await code.command("Welcome: Open Walkthrough");
  await code.pick("Muster", "Get Started with Muster");
  await code.page.locator(".getting-started-step").getByRole("button", { name: "New Model" }).click();
  await code.page.getByPlaceholder("The example to start from").waitFor();
  await code.pick("wolf_sheep", "wolf_sheep");
  await code.page.locator(".quick-input-message").getByText("The folder to make").waitFor();
  await code.page.keyboard.press("Enter");
  await code.expectActive("my_wolf_sheep/wolf_sheep.muster");
  assert(existsSync(inFolder("my_wolf_sheep/wolf_sheep.muster")));
});

step("F5 stops in one ant's change of state, and steps back", async () => {
  await code.open("ants.muster");
  const lines = readFileSync(inFolder("ants.muster"), "utf8").split("\n");
  await code.goTo(lines.findIndex((line) => line.includes("resting -[after")) + 1, 1);
  await code.command("Debug: Add Conditional Breakpoint");
  await code.page.locator(".breakpoint-widget .monaco-editor.focused").waitFor();
  await code.page.keyboard.insertText("id == 17");
  await code.page.keyboard.press("Enter");
  await code.page.locator(".codicon-debug-breakpoint-conditional").first().waitFor();
  await code.page.keyboard.press("F5");
  const calls = code.page.locator(".debug-call-stack");
  await calls.getByText("changing state (Ant 17)").waitFor();
  await code.page.locator(".debug-variables").getByText("resting").waitFor();
  await code.command("Debug: Step Over");
  await calls.getByText("entering outside (Ant 17)").waitFor();
  await screenshot("debugger");
  await code.page.locator(".debug-toolbar").getByRole("button", { name: "Step Back" }).click();
  await calls.getByText("changing state (Ant 17)").waitFor();
  await code.command("Debug: Stop");
  await code.page.locator(".debug-toolbar").waitFor({ state: "hidden" });
});

step("the Verify lens runs a test, and its failure shows its values", async () => {
  await code.open("tested.muster");
  await code.editor.locator(".codelens-decoration").getByText("Verify").click();
  await code.page.locator(".codicon-testing-failed-icon").first().waitFor();
  await code.page.getByText("`two + two` is 4").first().waitFor({ state: "attached" });
});

step("a lens runs an experiment, which can be cancelled, and shows its report", async () => {
  await code.open("sweep.muster");
  const lenses = code.editor.getByRole("button", { name: "Run experiment" });
  await lenses.first().click();
  const toast = code.page.locator(".notification-toast").filter({ hasText: "of 50000000 runs" });
  await toast.getByRole("button", { name: "Cancel" }).click();
  await code.page.locator(".notification-toast").getByText("The finished runs are kept").waitFor();
  await lenses.last().click();
  await eventually(async () => {
    const counts = code.page.frames().map((frame) => frame.getByRole("heading", { name: "twice by n" }).count());
    assert((await Promise.all(counts)).includes(1));
  });
  assert.match(readFileSync(inFolder("results/sweep-brief/runs.csv"), "utf8"), /^3,1,3,3,ok,0,6$/m);
});
