// Debugging in VS Code, in the text and in the diagram.
import assert from "node:assert/strict";
import { code, copyExample, expectDiagram, lineOf, screenshot, sitting, step, write } from "./sitting";
import { eventually } from "./workbench";

const calls = () => code.page.locator(".debug-call-stack");

async function expectCurrent(...labels: string[]): Promise<void> {
  const marked = code.diagram.locator('[aria-current="step"]');
  await eventually(async () =>
    assert.deepEqual(await marked.evaluateAll((all) => all.map((part) => part.ariaLabel)), labels),
  );
}

async function stopDebugging(): Promise<void> {
  await code.command("Debug: Stop");
  await code.page.locator(".debug-toolbar").waitFor({ state: "hidden" });
  await expectCurrent();
}

sitting(() => {
  copyExample("ants/ants.muster");
  write("farm.muster", 'model Farm\nuse "herd.muster"\nclock { duration = 3 steps }\nstart { create 2 Cow }\n');
  write(
    "herd.muster",
    `agent Cow {
  attribute weight: int = 10
  test thin = weight < 12
  action graze {
    weight += 1
  }
  activity día { start -> thin -[yes]-> graze -> end; thin -[no]-> end }
  step { día }
}
`,
  );
});

step("F5 stops in one ant's change of state, which the diagram marks, and steps back", async () => {
  const rule = "resting → outside [after (random(1..20)) steps]";
  await code.open("ants.muster");
  await code.command("Muster: Show Diagram");
  await code.goTo(lineOf("ants.muster", "resting -[after"), 1);
  await code.command("Debug: Add Conditional Breakpoint");
  // The text can take the focus back just after the click.
  await eventually(async () => {
    await code.page.locator(".breakpoint-widget .monaco-editor").click({ timeout: 3000 });
    await code.page.locator(".breakpoint-widget .monaco-editor.focused").waitFor({ timeout: 3000 });
  });
  await code.page.keyboard.insertText("id == 17");
  await code.page.keyboard.press("Enter");
  await code.part(rule).locator(".breakpoint").waitFor();
  await code.page.keyboard.press("F5");
  await calls().getByText("changing state (Ant 17)").waitFor();
  await code.page.locator(".debug-variables").getByText("resting").waitFor();
  await expectCurrent(rule);
  await code.command("Debug: Step Over");
  await calls().getByText("entering outside (Ant 17)").waitFor();
  await expectCurrent("outside");
  await code.command("Debug: Step Over");
  await expectCurrent("searching");
  await screenshot("debugger");
  await code.page.locator(".debug-toolbar").getByRole("button", { name: "Step Back" }).click();
  await expectCurrent("outside");
  await stopDebugging();
});

step("a breakpoint is set on a node of a module's diagram, and the node stays marked within its action", async () => {
  await code.open("herd.muster");
  await code.goTo(7, 5);
  await code.select("graze");
  await code.press("Breakpoint");
  await code.part("graze").locator(".breakpoint").waitFor();
  assert.equal(await code.diagram.locator(".breakpoint").count(), 1);
  await code.open("herd.muster");
  await code.goTo(2, 1);
  await expectDiagram("classes");
  await code.command("Debug: Start Debugging");
  await calls().getByText("at graze (Cow 1)").waitFor();
  await expectCurrent("graze");
  await code.command("Debug: Step Into");
  await calls().getByText("Cow.graze (Cow 1)").waitFor();
  await expectCurrent("graze");
});

step("a value is set and watched, and Reverse goes back to the last breakpoint", async () => {
  const weight = code.page.locator(".debug-variables .monaco-list-row", { hasText: "weight" });
  // The box is lost if the list is drawn again meanwhile, as it is just after a stop.
  await eventually(async () => {
    await weight.dblclick({ timeout: 3000 });
    await code.page.locator(".debug-variables input").fill("50", { timeout: 3000 });
    await code.page.keyboard.press("Enter");
    await weight.getByText("50").waitFor({ timeout: 5000 });
  });
  await code.command("Debug: Continue");
  await calls().getByText("at graze (Cow 2)").waitFor();
  await code.command("Debug Console: Focus on Debug Console View");
  await code.page.locator(".repl .repl-input-wrapper .monaco-editor").click();
  await code.page.locator(".repl .monaco-editor.focused").waitFor();
  await code.page.keyboard.insertText("sum(Cow, it.weight)");
  await code.page.keyboard.press("Enter");
  await code.page.locator(".repl").getByText("61", { exact: true }).waitFor();
  await code.page.locator(".debug-toolbar").getByRole("button", { name: "Reverse" }).click();
  await calls().getByText("at graze (Cow 1)").waitFor();
  await weight.getByText("10").waitFor();
  await code.select("graze");
  await code.press("Breakpoint");
  await code.part("graze").locator(".breakpoint").waitFor({ state: "detached" });
  await stopDebugging();
});
