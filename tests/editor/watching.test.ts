// The Run panel at its edges: hexagons, agents that die, a run that is too fast to follow, and other ways to start one.
import assert from "node:assert/strict";
import { code, expectDiagram, lineOf, pressInRun, runStatus, sitting, step, write } from "./sitting";
import { eventually } from "./workbench";

const hive = `model Hive
param span: int = 2
clock { duration = 50 steps }
grid { width = 8, height = 6, neighbourhood = hexagonal }
cell { attribute wax: real = position.x + position.y; <<Show>> { value = wax } }
agent Bee {
  attribute age: int = 0
  test old = age >= span * id
  test busy = chance(0.5)
  action grow { age += 1 }
  action die { remove self }
  activity live {
    start -> grow -> old
    old -[yes]-> die -> end
    old -[no]-> busy
    busy -[yes]-> grow
    busy -[no]-> end
  }
  states mood {
    state calm
    state cross
    start -> calm
    calm -[age > 2 and chance(0.5)]-> cross
    cross -[after 2 steps]-> calm
  }
  step { live }
}
start { for n in 0..5 { create Bee { position = vec(n, n) } } }
probe bees = count(Bee)
`;

const side = () => code.run.locator(".side");
const map = () => code.run.getByLabel("Map", { exact: true });

async function evaluate(expression: string, answer: string): Promise<void> {
  await code.run.getByLabel("Expression").fill(expression);
  await code.page.keyboard.press("Enter");
  await code.run.getByRole("log").getByText(answer, { exact: true }).waitFor();
}

async function expectNoOverprint(): Promise<void> {
  const clashes = await code.diagram.locator(".sheet").evaluate((sheet) => {
    const texts = Array.from(sheet.querySelectorAll("text"), (text) => ({ text, box: text.getBoundingClientRect() }));
    const meet = (a: DOMRect, b: DOMRect) =>
      a.left < b.right && b.left < a.right && a.top + 2 < b.bottom - 2 && b.top + 2 < a.bottom - 2;
    return texts
      .filter(({ text }) => text.classList.contains("note"))
      .flatMap((note) => texts.filter((other) => other !== note && meet(note.box, other.box)))
      .map(({ text }) => text.textContent);
  });
  assert.deepEqual(clashes, []);
}

sitting(() => {
  write("hive.muster", hive);
  write("swift.muster", 'model Swift\nattribute n: int = 0\nstep { n += 1; log "at {n}" }\nprobe wave = n mod 1000\n');
});

step("the walkthrough's buttons run and draw the model that it covers", async () => {
  await code.open("hive.muster");
  await code.command("Welcome: Open Walkthrough");
  await code.pick("Muster", "Get Started with Muster");
  const press = async (title: string, name: string) => {
    await code.page.locator(".getting-started-step").getByText(title, { exact: true }).click();
    await code.page.locator(".getting-started-step.expanded").getByRole("button", { name }).click();
  };
  await press("Run it", "Run Model");
  await runStatus("Finished at step 50");
  await press("Redraw a behaviour", "Show Diagram");
  await expectDiagram("classes");
});

step("an agent that dies is counted to the end, and no count lies on a label", async () => {
  await code.open("hive.muster");
  await code.goTo(lineOf("hive.muster", "activity live"), 5);
  await expectDiagram("Bee.live");
  await code.part("die → end").locator(".note").getByText("6", { exact: true }).waitFor();
  await expectNoOverprint();
  await code.goTo(lineOf("hive.muster", "states mood"), 5);
  await code.part("cross → calm [after 2 steps]").locator(".note").waitFor();
  await expectNoOverprint();
});

step("a click on a hexagon inspects that cell, in odd rows and even", async () => {
  await code.run.getByLabel("Timeline").fill("0");
  await runStatus("Paused at step 0 ");
  await pressInRun("Agent");
  for (const [column, row] of [
    [5, 2],
    [5, 3],
    [1, 4],
  ] as const)
    await eventually(async () => {
      const box = await map().boundingBox();
      assert(box);
      // Near the cell's eastern or western side, where a square one would be another's.
      const [scale, shift] = [Math.min(box.width / 8.5, box.height / (6 + 1 / 3)), row % 2 ? 0.65 : -0.65];
      await map().click({
        position: { x: box.width / 2 + (column + shift - 3.5) * scale, y: box.height / 2 - (row - 2.5) * scale },
      });
      assert.equal(await side().getByLabel("Id", { exact: true }).inputValue(), String(8 * row + column + 1));
    });
  await side().getByText("wax").waitFor();
});

step("the console goes on when the followed agent has died", async () => {
  await side().getByLabel("Kind").fill("Bee");
  await side().getByLabel("Id", { exact: true }).fill("1");
  await pressInRun("Follow");
  await pressInRun("Console");
  await evaluate("id + 100", "101");
  await code.run.getByLabel("Timeline").fill("50");
  await runStatus("Finished at step 50");
  await pressInRun("Agent");
  await side().getByText("does not exist at this step").waitFor();
  await code.run.locator(".legend").getByText("Bee 0").waitFor();
  await pressInRun("Console");
  await evaluate("count(Bee) + 200", "200");
});

step("the Set-up form follows the file, and Ctrl+F5 runs from either panel", async () => {
  await pressInRun("Set-up");
  await eventually(async () => assert.equal(await code.run.getByLabel("span", { exact: true }).inputValue(), "2"));
  for (const [steps, panel] of [
    [60, code.run.locator(".legend")],
    [70, code.diagram.locator(".canvas")],
  ] as const) {
    write("hive.muster", hive.replace("50 steps", `${steps} steps`).replace("span: int = 2", `span: int = ${steps}`));
    await code.pick(":2:1", "2"); // Only to scroll: loading the text again may move the cursor.
    await code.expectText(new RegExp(`${steps} steps`));
    await panel.click({ position: { x: 2, y: 2 } });
    await code.page.keyboard.press("Control+F5");
    await runStatus(`Finished at step ${steps}`);
    await eventually(async () =>
      assert.equal(await code.run.getByLabel("span", { exact: true }).inputValue(), String(steps)),
    );
  }
});

step("a very fast run that logs in each step can be paused", async () => {
  await code.open("swift.muster");
  await code.command("Muster: Run Model");
  await code.run
    .getByRole("status")
    .filter({ hasText: /Step \d{6}/ })
    .waitFor();
  await pressInRun("Pause");
  await runStatus("Paused at step");
  await pressInRun("Stop");
  await runStatus("Stopped");
});
