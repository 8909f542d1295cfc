// Follows docs/tutorial.md with its own texts, keys and buttons.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import * as path from "node:path";
import { root } from "../lsp/client";
import { code, expectPart, lineOf, pressInRun, quickFix, runStatus, screenshot, sitting, step, write } from "./sitting";
import { eventually } from "./workbench";

const tutorial = readFileSync(path.join(root, "docs/tutorial.md"), "utf8");
const [first = "", , last = ""] = [...tutorial.matchAll(/```muster.*\n([^`]*)```/g)].map((block) => block[1]);

sitting(() => write("field.muster", first.replace("wander", "wonder")));

step("a misspelt word is mended, and the first model runs", async () => {
  await code.open("field.muster");
  await code.expectErrors(1);
  await code.goTo(lineOf("field.muster", "wonder"), 12);
  await quickFix("wander");
  await code.expectErrors(0);
  await code.page.keyboard.press("Control+F5");
  await runStatus("Finished at step 200");
});

step("the last model is drawn and run, broken and mended, and run with another param", async () => {
  write("field.muster", last);
  await code.open("field.muster");
  await code.expectText(/regrowth/);
  await code.goTo(lineOf("field.muster", "starving -[yes]"), 1);
  await code.page.keyboard.press("Control+k");
  await code.page.keyboard.press("v");
  await expectPart("fat → breed [yes]");
  await code.open("field.muster");
  await code.page.keyboard.press("Control+F5");
  await code.run.locator(".legend").getByText("grass").waitFor();
  await runStatus("Finished at step 200");
  await screenshot("tutorial");
  await code.select("fat → breed [yes]");
  await code.press("Delete");
  await code.part("fat").and(code.diagram.locator(".error")).waitFor();
  await code.open("field.muster");
  await code.page.keyboard.press("Control+z");
  await code.expectErrors(0);
  await pressInRun("Set-up");
  await code.run.getByLabel("regrowth", { exact: true }).fill("0.04");
  await pressInRun("Run with these");
  const rabbits = code.run.locator(".probe", { hasText: "rabbits" }).locator("b");
  await eventually(async () => assert(Number(await rabbits.innerText()) > 55));
});
