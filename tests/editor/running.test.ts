// Watching a run in VS Code, changing it as it goes, and going back in time.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import {
  code,
  copyExample,
  expectDiagram,
  expectPart,
  inFolder,
  lineOf,
  pressInRun,
  runStatus,
  screenshot,
  sitting,
  step,
  write,
} from "./sitting";
import { eventually } from "./workbench";

const sequia = "sequia/sequia.muster";
const probe = (name: string) => code.run.locator(".probe", { hasText: name });
const valueOf = (name: string) => probe(name).locator("b").innerText();
const map = () => code.run.getByLabel("Map", { exact: true });

/** The space is 10 by 10, and fills the height of the map or its width. */
const estate = `model Estate
param rate: int = 1
clock { duration = 1000 steps }
data fields from "fields.geojson" {}
const corner = vec(500_000, 4_000_000)
plane { like = [fields], width = 10, height = 10 }
cell { attribute code: real = floor(position.x - corner.x) * 100 + floor(position.y - corner.y) }
agent Field { attribute crop: text = "barley"; <<Show>> { colour = "#00aa00" } }
agent Well { attribute depth: int }
link Pipe between Well { attribute bore: int = 77; <<Show>> { colour = "#ff0000" } }
attribute total: int = 0
action tally { total += rate }
action ponder { total += 0 * count(n in 1..300_000 where uniform(0, 1) > 0.5) }
activity day { start -> ponder -> tally -> end }
step { day }
start {
  for field in fields { create Field { shape = field.shape } }
  let first = create Well { position = corner + vec(6, 8), depth = 1 }
  create Pipe { source = first, target = create Well { position = corner + vec(9, 8), depth = 2 } }
}
probe drawn = total
`;

const fields = {
  type: "Polygon",
  crs: { type: "name", properties: { name: "EPSG:32631" } },
  coordinates: [[0, 1, 3, 2, 0].map((corner) => [500_000 + 4 * (corner % 2), 4_000_000 + 4 * (corner >> 1)])],
};

async function pointOfEstate(x: number, y: number): Promise<{ x: number; y: number }> {
  const box = await map().boundingBox();
  assert(box);
  const scale = Math.min(box.width, box.height) / 10;
  return { x: box.width / 2 + (x - 5) * scale, y: box.height / 2 - (y - 5) * scale };
}

sitting(() => {
  copyExample("sequia");
  copyExample("ants/ants.muster");
  write("estate.muster", estate);
  write("fields.geojson", JSON.stringify(fields));
  write(
    "endless.muster",
    "model Endless\nclock { duration = 2 steps }\nattribute n: int = 0\nstep { for a in 1..1_000_000 { for b in 1..1_000_000_000 { n = (n * n + b) mod 997 } } }\n",
  );
});

step("Sequía is paused before the drought, redrawn, played on, rewound, and the two are compared", async () => {
  await code.open(sequia);
  await code.goTo(lineOf(sequia, "activity springPlan") + 8, 5);
  await code.command("Muster: Show Diagram");
  await expectDiagram("Pasto.springPlan");
  await code.command("Muster: Start Model Paused");
  await runStatus("Paused at step 0 ");
  await code.run.getByLabel("Pace").selectOption("3");
  await pressInRun("Play");
  await runStatus("Step ");
  await pressInRun("Pause");
  await runStatus("Paused at step");
  const paused = Number(await code.run.getByLabel("Timeline").inputValue());
  for (let next = paused + 1; next <= 22; ++next) {
    await pressInRun("Step");
    await runStatus(`Paused at step ${next} `);
  }
  await code.run.getByLabel("Timeline").fill("22");
  await runStatus("Paused at step 22 ");
  const beforeDrought = await valueOf("pasto_balance");

  await code.select("lowGrass");
  await code.press("Swap yes and no");
  await expectPart("lowGrass → cheapRent [no]");
  await code.run.getByLabel("Pace").selectOption("0");
  await pressInRun("Play");
  await runStatus("Finished at step 40");
  await code.run.getByLabel("edited at step 22").first().waitFor();
  await code.part("start → lowGrass").locator(".note").getByText(/^\d+$/).waitFor();
  const redrawn = await valueOf("pasto_balance");

  await code.run.getByLabel("Timeline").fill("22");
  await runStatus("Paused at step 22 ");
  await eventually(async () => assert.equal(await valueOf("pasto_balance"), beforeDrought));
  await code.press("Undo");
  await expectPart("lowGrass → cheapRent [yes]");
  await pressInRun("Play");
  await runStatus("Finished at step 40");
  await probe("pasto_balance").getByText(`(was ${redrawn})`).waitFor();
  // The strategy is as it first was, so the run is the unbroken one that the example's page reports.
  assert.match(await valueOf("pasto_balance"), /^142,620/);
  assert.doesNotMatch(await probe("cc_balance").innerText(), /was/);
  await probe("pasto_balance").scrollIntoViewIfNeeded();
  await screenshot("compared");
});

step("ants are watched on the map, and one is followed through its states", async () => {
  const evaluate = async (expression: string) => {
    await code.run.getByLabel("Expression").fill(expression);
    await code.page.keyboard.press("Enter");
  };
  await code.saveAll();
  await code.open("ants.muster");
  await code.command("View: Close Other Editors in Group");
  await code.goTo(lineOf("ants.muster", "states "), 5);
  await code.command("Muster: Start Model Paused");
  await runStatus("Paused at step 0");
  await code.part("resting").locator(".note").getByText("100").waitFor();
  await map().click(); // They all start in the middle.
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

  const picture = () => map().evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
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
  const gathered = probe("gathered");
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

step("shapes, links and cells are drawn, and a click on each inspects it", async () => {
  await code.open("estate.muster");
  await code.command("Muster: Start Model Paused");
  await runStatus("Paused at step 0 of 1000");
  await pressInRun("Agent");
  const side = code.run.locator(".side");
  for (const [x, y, kind, value, colour] of [
    [2.5, 2.5, "Field", '"barley"', [0, 170, 0]],
    [7.5, 8, "Pipe", "77", undefined],
    [9, 8, "Well", "depth", undefined],
    [6.5, 3.5, "Cell", "603", undefined],
  ] as const) {
    await eventually(async () => {
      const position = await pointOfEstate(x, y);
      const pixel = await map().evaluate(
        (canvas: HTMLCanvasElement, at) =>
          Array.from(canvas.getContext("2d")?.getImageData(at.x, at.y, 1, 1).data ?? []),
        position,
      );
      if (colour) assert.deepEqual(pixel.slice(0, 3), colour);
      await map().click({ position });
      assert.equal(await side.getByLabel("Kind").inputValue(), kind);
    });
    await side.getByText(value, { exact: true }).waitFor();
  }
});

step("Apply now changes a param from the next step, and the chart marks it", async () => {
  await pressInRun("Step");
  await runStatus("Paused at step 1 ");
  await pressInRun("Set-up");
  await code.run.getByLabel("rate", { exact: true }).fill("100");
  await pressInRun("Apply now");
  await code.run.getByLabel("edited at step 1").waitFor();
  await pressInRun("Step");
  await eventually(async () => assert.equal(await valueOf("drawn"), "101"));
  await code.run.getByLabel("rate", { exact: true }).fill("many");
  await pressInRun("Apply now");
  await code.run.getByRole("alert").getByText("in rate, nothing here is named many").waitFor();
  assert.equal(await code.run.getByRole("alert").locator("p").count(), 1);
  await code.run.getByLabel("rate", { exact: true }).fill("1");
  await code.run.getByLabel("Seed").fill("2");
  await pressInRun("Apply now");
  await code.run.getByRole("alert").getByText("needs a new run").waitFor();
  await code.run.getByLabel("Seed").fill("1");
});

step("the profile shows where the time goes, leads to the code, and leaves the run alone", async () => {
  await pressInRun("Profile");
  await code.run.getByLabel("Steps to time").fill("12");
  await pressInRun("Time");
  const profile = code.run.locator(".profile");
  await profile.getByRole("button").first().waitFor();
  const text = await profile.innerText();
  for (const form of ["operation", "node"]) assert.match(text, new RegExp(`(9\\d|100)\\.\\d%\\s+${form}\\s+.*ponder`));
  await profile.getByRole("button", { name: "ponder" }).first().click();
  await code.page
    .locator(".statusbar")
    .getByText(new RegExp(`Ln (${lineOf("estate.muster", "action ponder")}|${lineOf("estate.muster", "-> ponder")}),`))
    .waitFor();
  await runStatus("Paused at step 2 ");
});

step("an edit that renames an attribute says that its values are dropped", async () => {
  write("estate.muster", estate.replace("bore", "width"));
  await code.run.getByRole("alert").getByText("the values of Pipe.bore are dropped").waitFor();
});

step("an endless turn is stopped", async () => {
  await code.open("endless.muster");
  await code.command("Muster: Run Model");
  await runStatus("Step 0 of 2");
  await pressInRun("Stop");
  await runStatus("Stopped after step 0");
});
